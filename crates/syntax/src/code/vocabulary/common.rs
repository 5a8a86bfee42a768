//! The words that mean the same in whichever language they are written: plain English, mostly.

use super::word::Meaning::*;
use super::word::Word::{self, *};

#[rustfmt::skip]
pub const WORDS: &[(Word, &str)] = &[
    (Super, "super"),
    (New, "new"),
    (Declaration, "getLogger"),
    (Unwritten, "notimplemented unimplemented notyetimplemented implementme"),
    (Set, "set"),
    (Length, "len length size count"),
    (Power, "pow"),
    (Absolute, "abs fabs"),
    (ForEach, "for_each each"),
    (All, "all"),
    (Any, "any"),
    (Search, "find first"),
    (Logger, "log logger logging"),
    (LogLevel, "trace debug info warn warning error exception"),
    (Module, "math"),
    (Idiom, "map flat_map filter for_each each reduce any all find first last next range zip len
        length size count is_empty empty append push add insert put get keys values merge concat
        close"),
    (Adds, "sum join"),
    (Orders, "min max clamp abs max_by min_by"),
    (Equates, "contains contains_key has index_of equals starts_with ends_with"),
    (Library, "floor ceil round trunc sqrt pow log exp sin cos tan trim split lines replace sort
        reverse pop remove delete clear slice take skip index repeat parse print write read open
        info warn error debug sleep now random test match search encode decode exception math json
        object int float string list set"),
    (AlwaysSkips, "true"),
    (SetUp, "setup before before_each before_all"),
    (Support, "helper support common testutil test_util test-util tests"),
    (Success, "0 null passed pass skipped OK"),
    (MayExit, "SIGINT SIGTERM SIGHUP"),
    (CompileTest, "import"),
    (Matcher(Filler), "as because"),
    (Matcher(Equal), "eq eql equal equals same same_as exactly equivalent"),
    (Matcher(Unequal), "ne"),
    (Matcher(Near), "within approximately in_delta in_epsilon"),
    (Matcher(Rounded), "close"),
    (Matcher(True), "true truthy ok"),
    (Matcher(False), "false falsy falsey"),
    (Matcher(Nil), "null nil none undefined hidden"),
    (Matcher(Present), "defined exist present anything visible attached"),
    (Matcher(Empty), "empty"),
    (Matcher(Size), "length len size count"),
    (Matcher(Compares(">")), "greater above gt"),
    (Matcher(Compares(">=")), "greater_equal at_least least gte"),
    (Matcher(Compares("<")), "less below lt"),
    (Matcher(Compares("<=")), "less_equal at_most most lte"),
    (Matcher(Holds), "contain contains contain_equal contains_string contains_key include includes
        match matches regex regexp start_with starts_with end_with ends_with key property attribute
        subset between in_range one"),
    (Matcher(Within), "in"),
    (Matcher(Type), "instance type kind array string int float numeric bool positive negative
        assignable_from respond"),
    (Matcher(Raises), "throw throws throw_error throws_exception throws_exactly throws_any raise
        raises raise_error raise_exception error exception"),
    (Matcher(Called), "called awaited"),
    (Matcher(Calls), "called_times call_count"),
    (Matcher(CalledOnce), "called_once awaited_once"),
    (Matcher(CalledOnceWith), "called_once_with called_exactly_once_with awaited_once_with"),
    (Condition(Equal), "equal equals eq is deep_equal"),
    (Condition(Holds), "contains contains_key starts_with ends_with is_subset"),
    (Condition(Nil), "is_null"),
    (Condition(Empty), "is_empty empty"),
    (Asserter, "assert"),
    (Opener, "expect assert_that"),
    (Connector, "assert"),
    (RootType, "object"),
    (Locator, "locator"),
    (Wildcard, "any anything"),
    (OpenCount, "at_least at_least_once at_most at_most_once"),
    (BroadError, "Exception Error"),
    (Failure, "fail"),
];
