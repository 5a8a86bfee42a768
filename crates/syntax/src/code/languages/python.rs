//! Python, with pytest and unittest.

use greenlatch_model::text::has_word;

use super::language::*;

pub const LANGUAGE: Language = Language {
    extensions: &["py", "pyi"],
    grammar: || tree_sitter_python::LANGUAGE.into(),
    shapes: SHAPES,
    words: &WORDS,
    features: &[Docstrings, DunderMetadata, EitherQuotes, LastNameWins],
    directives: &["-*-", "coding", "pragma"],
    is_private: |name, _| name.starts_with('_') && !name.ends_with('_'),
    hides_tests,
    seems_a_test: |function| has_word(&function.text.to_lowercase(), &["test"]),
    is_collected: |stem, is_in_class| {
        stem.starts_with("test") || stem.ends_with("_test") || is_in_class
    },
    ..PLAIN
};

const SHAPES: &[(Shape, &str)] = &[
    (Ignored, "type pass_statement ellipsis string_start string_end global_statement
        nonlocal_statement line_continuation keyword_separator positional_separator"),
    (Imports, "import_from_statement future_import_statement"),
    (TypeDeclaration, "type_alias_statement"),
    (Text, "concatenated_string"),
    (Fragment, "format_specifier type_conversion"),
    (Through, "await case_pattern as_pattern_target with_item dotted_name"),
    (Splice, "decorated_definition lambda_parameters with_clause"),
    (Block, "module"),
    (List, "list tuple set pattern_list list_pattern"),
    (Record, "dictionary"),
    (Pair, "keyword_argument"),
    (Member, "attribute"),
    (Operator, "binary_operator unary_operator boolean_operator comparison_operator not_operator
        slice union_pattern"),
    (Index, "subscript"),
    (Assign, "augmented_assignment named_expression as_pattern"),
    (If, "elif_clause if_clause"),
    (InfixIf, "conditional_expression"),
    (Switch, "match_statement"),
    (Case, "case_clause"),
    (Loop, "for_in_clause"),
    (Comprehension, "list_comprehension set_comprehension dictionary_comprehension
        generator_expression"),
    (Catch, "except_clause"),
    (With, "with_statement"),
    (Throw, "raise_statement"),
    (Function, "lambda"),
    (Parameter, "default_parameter typed_parameter typed_default_parameter"),
    (Class, "class_definition"),
];

static WORDS: Vocabulary = Vocabulary::new(&[
    (SelfName, "self cls"),
    (Constructor, "__init__"),
    (Declaration, "TypeVar NewType ParamSpec namedtuple TYPE_CHECKING"),
    (TypeBase, "Enum IntEnum StrEnum Flag TypedDict Protocol"),
    (Generic, "Union Optional Literal Callable Annotated Sequence Mapping list dict tuple set int
        str float"),
    (Generated, "_pb2.py .pyi"),
    (OneTuple, "tuple subscript expression_list pattern_list tuple_pattern expression_statement"),
    (Transparent, "str list tuple dict iter tolist cast"),
    (Converter, "re.compile"),
    (Cast, "cast"),
    (GetField, "getattr"),
    (TypeField, "__class__"),
    (Collection, "list dict set tuple"),
    (Preallocated, "defaultdict"),
    (Set, "frozenset"),
    (Range, "range"),
    (Items, "iter items enumerate"),
    (Search, "match search fullmatch find_one"),
    (Formatter, "format"),
    (Repr, "repr"),
    (ConsolePrint, "print pprint pprint.pprint"),
    (Unobserved, "warnings.warn breakpoint pdb.set_trace"),
    (Module, "os io http HTTPStatus time"),
    (RegexModule, "re"),
    (Idiom, "enumerate extend setdefault items bool copy getattr hasattr"),
    (Adds, "Counter"),
    (Library, "upper lower capitalize title strip lstrip rstrip splitlines sub sorted reversed rfind
        ljust rjust loads dumps average drop fields system resolve os re utcnow ValueError TypeError
        KeyError RuntimeError IndexError"),
    (TestPrefix, "test"),
    (Focus, "only"),
    (SkipMark, "skip skipif xfail skipIf skipUnless expectedFailure"),
    (ConditionalMark, "xfail skipUnless"),
    (SkipDetail, "reason raises run strict"),
    (SkipCall, "skip xfail skipTest SkipTest"),
    (Assumption, "importorskip"),
    (GroupMarks, "pytestmark"),
    (RowOptions, "marks"),
    (TableMark, "parametrize expand"),
    (NamedTable, "parametrize"),
    (SetUp, "setUpClass setup_method setUpModule autouse"),
    (HookPrefix, "pytest_"),
    (RunHook, "pytest_pyfunc_call pytest_runtest_call pytest_runtestloop pytest_runtest_protocol"),
    (Outcome, "outcome exitstatus testsfailed excinfo wasSuccessful obj runtest"),
    (SetsOutcome, "force_result"),
    (Exit, "sys.exit os._exit pytest.exit SystemExit"),
    (MayExit, "NO_TESTS_COLLECTED ==5"),
    (Patcher, "setattr setitem patch patch.object patch.dict"),
    (Label, "mark. pytestmark"),
    (Support, "conftest"),
    (Matcher(Equal), "DictEqual ListEqual TupleEqual SetEqual SequenceEqual MultiLineEqual"),
    (Matcher(Rounded), "AlmostEqual"),
    (Matcher(Holds), "CountEqual"),
    (Matcher(Raises), "RaisesRegex"),
    (Condition(Equal), "isclose allclose"),
    (Condition(Type), "isinstance hasattr callable"),
    (Condition(True), "bool"),
    (Assertion, "raises warns deprecated_call"),
    (Framework, "pytest testing t tc"),
    (Tester, "pytest unittest"),
    (Verify, "verify"),
    (Identity, "assertIs assertIsNot"),
    (Tolerance, "delta"),
    (Approx, "approx"),
    (TypeOf, "type"),
    (BroadError, "BaseException"),
    (Handler, "suppress"),
]);

fn hides_tests(item: &Term) -> bool {
    let is_named_so = item.text.starts_with("Test") || item.text.ends_with("Mixin");
    match item.kind {
        Kind::Class => {
            let is_constructor = |it: &Term| it.is(Kind::Function) && it.text == "__init__";
            let has_one = item.body().statements().iter().any(is_constructor);
            item.bases().is_empty() && (!is_named_so || (has_one && item.text.starts_with("Test")))
        }
        Kind::Function => item.marks().iter().any(|mark| mark.text == "fixture"),
        _ => item.target().text == "__test__" && item.value().text == "false",
    }
}
