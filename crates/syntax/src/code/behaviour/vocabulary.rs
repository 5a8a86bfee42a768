//! What we know about the standard libraries' names. Case and underscores are ignored.

use crate::code::languages::Words;

/// Calls that hand on their one operand, as far as behaviour goes.
#[rustfmt::skip]
pub const TRANSPARENT: Words = &[
    "ok", "some", "clone", "cloned", "copied", "into", "from", "toowned", "tostring", "tos", "str",
    "string", "itoa", "asstr", "asref", "asmut", "asslice", "asderef", "borrow", "iter", "intoiter",
    "itermut", "stream", "collect", "tolist", "toarray", "tovec", "list", "tuple", "unwrap",
    "freeze", "dict", "cast", "dbg!",
];

/// Calls that make an empty collection when they have no arguments.
#[rustfmt::skip]
pub const EMPTY: Words = &[
    "list", "dict", "set", "tuple", "array", "arraylist", "linkedlist", "hashmap", "hashset",
    "dictionary", "stringbuilder", "default", "emptylist", "vec", "string", "btreemap", "hash", "map",
];

pub const LENGTHS: Words = &["len", "length", "size", "count", "strlen"];

/// Calls whose result is an object or null, so that its truth says which.
pub const SEARCHES: Words = &[
    "match",
    "search",
    "fullmatch",
    "exec",
    "find",
    "first",
    "findby",
    "findone",
    "queryselector",
];

/// Calls that return their formatted arguments.
pub const FORMATTERS: Words = &["format", "format!", "sprintf", "formatted"];

/// Calls that format their arguments and do something with the result.
#[rustfmt::skip]
pub const PRINTERS: Words = &[
    "print!", "println!", "eprint!", "eprintln!", "write!", "writeln!", "panic!", "bail!",
    "anyhow!", "printf", "errorf", "fprintf",
];

/// Calls that never return.
pub const THROWERS: Words = &["raise", "fail", "panic", "panic!", "bail!", "unreachable!"];

/// Calls and variables that import, export, or declare a type or a visibility.
#[rustfmt::skip]
pub const DECLARATIONS: Words = &[
    "require", "requirerelative", "import", "typevar", "newtype", "paramspec", "namedtuple",
    "attrreader", "attrwriter", "attraccessor", "private", "public", "protected", "privateconstant",
    "privateclassmethod", "modulefunction", "sig", "getlogger", "typechecking", "serialversionuid",
    "proptypes", "displayname", "autoload", "struct",
];

/// Base classes and generics whose use declares a type.
#[rustfmt::skip]
pub const TYPES: Words = &[
    "enum", "intenum", "strenum", "flag", "typeddict", "protocol", "union", "optional", "literal",
    "callable", "annotated", "list", "dict", "tuple", "set", "sequence", "mapping", "int", "str",
    "float",
];

/// Calls that stand for a loop or a branch, under the operator that the long form would need.
#[rustfmt::skip]
const IDIOMS: [(&str, Words); 4] = [
    ("", &[
        "map", "flatmap", "filter", "filtermap", "select", "reject", "where", "foreach", "each",
        "eachwithindex", "eachwithobject", "reduce", "inject", "fold", "aggregate", "any", "any?",
        "all", "all?", "none?", "every", "some", "anymatch", "allmatch", "nonematch", "find",
        "findfirst", "findindex", "first", "firstordefault", "detect", "position", "next", "range",
        "enumerate", "zip", "times", "len", "length", "size", "count", "isempty", "empty", "empty?",
        "append", "push", "add", "insert", "put", "extend", "get", "fetch", "getordefault",
        "setdefault", "trygetvalue", "getvalueordefault", "keys", "values", "items", "entries",
        "maptoint", "maptodouble", "maptolong", "orelse", "orelsethrow", "ofnullable", "ispresent",
        "unwrapor", "unwraporelse", "unwrapordefault", "mapor", "maperr", "andthen", "okor",
        "okorelse", "issome", "isnone", "isok", "iserr", "issomeand", "then", "thensome", "nil?",
        "zero?", "positive?", "negative?", "arraymap", "arrayfilter", "arrayreduce", "arrayvalues",
        "arraycolumn", "isset", "isnull", "isnullorempty", "bool", "boolean", "entry", "orinsert",
        "ordefault", "computeifabsent", "merge", "assign", "concat", "toset", "toh", "chars", "make",
        "of", "err", "catch", "resolve", "last", "at", "compact", "close",
        "ok", "dig", "builder",
    ]),
    ("+", &["sum", "arraysum", "join", "implode", "joining", "counter", "tally"]),
    ("<", &["min", "max", "clamp", "abs", "between?", "maxby", "minby", "maxbykey", "minbykey"]),
    ("==", &[
        "includes", "include?", "contains", "containskey", "has", "key?", "indexof", "inarray",
        "equals", "matches!", "startswith", "endswith", "arraykeyexists",
    ]),
];

/// Other library names, which nobody renames.
#[rustfmt::skip]
const LIBRARY: Words = &[
    "floor", "ceil", "ceiling", "round", "trunc", "sqrt", "pow", "log", "exp", "sin", "cos", "tan",
    "upper", "lower", "upcase", "downcase", "touppercase", "tolowercase", "toupper", "tolower",
    "strtoupper", "strtolower", "capitalize", "title", "ucfirst", "trim", "trimstart", "trimend",
    "trimleft", "trimright", "trimspace", "trimprefix", "trimsuffix", "strip", "lstrip", "rstrip",
    "ltrim", "rtrim", "chomp", "split", "explode", "lines", "splitlines", "splitwhitespace",
    "fields", "replace", "replaceall", "strreplace", "sub", "gsub", "sort", "sorted", "sortby",
    "orderby", "orderbydescending", "reverse", "reversed", "rev", "uniq", "distinct", "dedup",
    "pop", "shift", "unshift", "remove", "delete", "clear", "slice", "splice", "substring",
    "substr", "take", "skip", "drop", "index", "lastindexof", "rfind", "hasprefix", "hassuffix",
    "startwith?", "endwith?", "padstart", "padend", "ljust", "rjust", "repeat", "parse",
    "parseint", "parsefloat", "number", "toi", "tof", "atoi", "tofixed", "stringify", "loads",
    "dumps", "print", "println", "puts", "writeline", "write", "read", "open", "info", "warn",
    "error", "debug", "sleep", "now", "random", "test", "match", "search", "encode", "decode",
    "checkedadd", "checkedsub", "saturatingadd", "saturatingsub", "wrappingadd", "wrappingsub",
    "average", "strlen", "equalsignorecase", "equalfold", "valueerror", "typeerror", "keyerror",
    "rangeerror", "runtimeerror", "indexerror", "argumenterror", "illegalargumentexception",
    "illegalstateexception", "argumentexception", "invalidoperationexception",
    "invalidargumentexception", "runtimeexception", "exception", "math", "strings", "json", "os",
    "console", "fmt", "object", "system", "re", "strpos", "stripos", "strrpos", "putifabsent",
    "isbefore", "isafter", "before", "after", "plusdays", "plusweeks", "plusmonths", "plushours",
    "minusdays", "adddays", "addmonths", "addhours", "addminutes", "addseconds", "utcnow",
];

/// Whether the name is that of a standard module, whose members nobody renames.
pub fn is_module(name: &str) -> bool {
    among(name, &["os", "io", "http", "httpstatus", "slices", "maps", "math", "time", "errors"])
}

/// Whether a call only writes to the log, which no test is expected to read.
pub fn is_logging(receiver: &str, name: &str) -> bool {
    const LOGGERS: Words = &["log", "logger", "logging", "slog", "tracing"];
    #[rustfmt::skip]
    const LEVELS: Words = &[
        "trace", "debug", "info", "warn", "warning", "error", "exception", "debugf", "infof",
        "warnf", "printf", "println", "logdebug", "loginformation", "logwarning", "logerror",
    ];
    match name.strip_suffix('!') {
        Some(level) => among(level, &LEVELS[..4]),
        None => {
            (among(receiver, LOGGERS) && among(name, LEVELS))
                || (receiver, name) == ("console", "debug")
        }
    }
}

/// Whether `name` is in `words`.
pub fn among(name: &str, words: Words) -> bool {
    let plain = name.bytes().filter(|byte| *byte != b'_').map(|byte| byte.to_ascii_lowercase());
    let first = plain.clone().next();
    words.iter().any(|word| word.bytes().next() == first && word.bytes().eq(plain.clone()))
}

/// For an idiom, the operator that it implies; empty if it implies none.
pub fn idiom(name: &str) -> Option<&'static str> {
    IDIOMS.iter().find(|(_, words)| among(name, words)).map(|(operator, _)| *operator)
}

/// Whether the name is one of a standard library's, or an HTML tag.
pub fn is_library(name: &str) -> bool {
    idiom(name).is_some()
        || name.starts_with('<')
        || [LIBRARY, TRANSPARENT, PRINTERS, TYPES].iter().any(|words| among(name, words))
}

/// Whether an error's type or message says that the code is yet to be written.
pub fn means_unwritten(text: &str) -> bool {
    let letters = text.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_lowercase();
    ["notimplemented", "unimplemented", "notyetimplemented", "implementme", "unsupportedoperation"]
        .iter()
        .any(|phrase| letters.contains(phrase))
        || matches!(&*letters, "todo" | "stub")
        || text.starts_with("TODO")
}
