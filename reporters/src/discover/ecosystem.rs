//! The ecosystems, and the files and words by which each is known.

use greenlatch_model::files;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ecosystem {
    Cargo,
    Dotnet,
    Go,
    Jvm,
    Node,
    Other,
    Php,
    Python,
    Ruby,
}

impl Ecosystem {
    /// All but `Other`, of which nothing is known.
    pub const KNOWN: [Self; 8] = [
        Self::Cargo,
        Self::Dotnet,
        Self::Go,
        Self::Jvm,
        Self::Node,
        Self::Php,
        Self::Python,
        Self::Ruby,
    ];

    /// The ecosystem whose source file or manifest this is.
    pub fn of(path: &str) -> Option<Self> {
        let name = files::name(path);
        let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
        let is_its =
            |own: &Self| own.endings().contains(&ending) || own.manifests().contains(&name);
        Self::KNOWN.into_iter().find(is_its)
    }

    /// The endings of its source files, the usual one first.
    pub fn endings(self) -> &'static [&'static str] {
        match self {
            Self::Cargo => &["rs"],
            Self::Dotnet => &["cs", "fs", "vb"],
            Self::Go => &["go"],
            Self::Jvm => &["java", "kt", "scala", "groovy"],
            Self::Node => &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte"],
            Self::Other => &[],
            Self::Php => &["php"],
            Self::Python => &["py", "pyi"],
            Self::Ruby => &["rb"],
        }
    }

    /// Its manifests and lock files.
    pub fn manifests(self) -> &'static [&'static str] {
        match self {
            Self::Cargo => &["Cargo.toml", "Cargo.lock"],
            Self::Dotnet | Self::Other => &[],
            Self::Go => &["go.mod", "go.sum"],
            Self::Jvm => &["pom.xml", "build.gradle", "build.gradle.kts"],
            Self::Node => &[
                "package.json",
                "package-lock.json",
                "pnpm-lock.yaml",
                "yarn.lock",
                "bun.lock",
                "tsconfig.json",
            ],
            Self::Php => &["composer.json", "composer.lock"],
            Self::Python => &["pyproject.toml", "requirements.txt", "uv.lock", "poetry.lock"],
            Self::Ruby => &["Gemfile", "Gemfile.lock"],
        }
    }

    /// The programs that run or build its code.
    pub fn programs(self) -> &'static [&'static str] {
        match self {
            Self::Cargo => &["cargo", "wasm-pack", "maturin", "napi", "neon"],
            Self::Dotnet => &["dotnet"],
            Self::Go => &["go"],
            Self::Jvm => &["java", "mvn", "mvnw", "gradle", "gradlew"],
            Self::Node => &["node", "npm", "npx", "pnpm", "yarn", "bun", "deno", "tsx"],
            Self::Other => &[],
            Self::Php => &["php"],
            Self::Python => &["python", "python3", "uv", "poetry", "pytest"],
            Self::Ruby => &["ruby", "bundle", "rails"],
        }
    }

    /// Libraries and build tools through which another language runs its code.
    pub fn bridges(self) -> &'static [&'static str] {
        match self {
            Self::Cargo => &["maturin", "setuptools_rust", "setuptools-rust", "napi-rs", "rb_sys"],
            Self::Jvm => &["jpype", "py4j"],
            Self::Node => &[
                "execjs",
                "ExecJS",
                "mini_racer",
                "dukpy",
                "quickjs",
                "goja",
                "frontend-maven-plugin",
                "node-gradle",
                "from selenium",
                "from playwright",
                "js: true",
            ],
            Self::Python => &["pyodide", "python-shell", "pyo3", "pycall", "pythonnet"],
            _ => &[],
        }
    }
}
