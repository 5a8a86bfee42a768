//! Jupyter notebooks.

use greenlatch_model::text::without_bom;
use serde_json::{Value, json};

use crate::payload::Fields;

/// The cells, with a blank line between them and the prose as comments; `None`
/// if `content` is no notebook.
pub fn code(content: &str) -> Option<String> {
    let cells = cells(content)?;
    let source = |cell: &Value| {
        let lines = cell.items("source").iter().filter_map(Value::as_str);
        let text: String = cell.text(&["source"]).into_iter().chain(lines).collect();
        let mark = if cell["cell_type"] == "code" { "" } else { "# " };
        format!("{mark}{}\n", text.trim_end().replace('\n', &format!("\n{mark}")))
    };
    Some(cells.iter().map(source).collect::<Vec<_>>().join("\n"))
}

fn cells(content: &str) -> Option<Vec<Value>> {
    let mut notebook: Value = serde_json::from_str(without_bom(content)).ok()?;
    notebook.get_mut("cells")?.as_array_mut().map(std::mem::take)
}

/// The fields of an `EditOperation::Cell`.
pub struct CellEdit<'a> {
    pub id: Option<&'a str>,
    pub source: Option<&'a str>,
    pub insert: bool,
    pub prose: bool,
}

impl CellEdit<'_> {
    /// A notebook with the cells as they would be.
    pub fn apply(&self, content: &str) -> Option<String> {
        let mut cells = cells(content)?;
        let index = match self.id {
            Some(id) => Some(position(&cells, id)?),
            None => None,
        };
        let cell = |source: &str, prose: bool| json!({"cell_type": if prose { "markdown" } else { "code" }, "source": source});
        match self.source {
            Some(source) if self.insert => {
                cells.insert(index.map_or(0, |index| index + 1), cell(source, self.prose));
            }
            Some(source) => {
                let old = &mut cells[index?];
                *old = cell(source, self.prose || old["cell_type"] != "code");
            }
            None => drop(cells.remove(index?)),
        }
        Some(json!({"cells": cells}).to_string())
    }
}

/// Cells without ids go by `cell-0`, `cell-1` and so on.
fn position(cells: &[Value], id: &str) -> Option<usize> {
    let numbered = || id.trim_start_matches("cell-").parse().ok().filter(|n| *n < cells.len());
    cells.iter().position(|cell| cell["id"] == id).or_else(numbered)
}
