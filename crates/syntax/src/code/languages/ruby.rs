//! Ruby, with RSpec and Minitest.

use super::language::*;

pub const LANGUAGE: Language = Language {
    extensions: &["rb", "rake"],
    grammar: || tree_sitter_ruby::LANGUAGE.into(),
    shapes: SHAPES,
    words: &WORDS,
    features: &[ReturnsTail, BareCalls, ImplicitSelf, ExpectedFirst, EitherQuotesIfPlain],
    directives: &["frozen_string_literal", "encoding:", "coding:", "-*-"],
    ..PLAIN
};

const SHAPES: &[(Shape, &str)] = &[
    (Ignored, "heredoc_beginning heredoc_end exception_variable"),
    (Name, "constant instance_variable class_variable global_variable hash_key_symbol"),
    (Text, "bare_string bare_symbol simple_symbol delimited_symbol heredoc_body chained_string"),
    (Fragment, "heredoc_content"),
    (Through, "parenthesized_statements superclass in pattern block_argument"),
    (Splice, "method_parameters block_parameters lambda_parameters exceptions"),
    (Block, "then else do block_body ensure"),
    (List, "string_array symbol_array left_assignment_list right_assignment_list
        destructured_parameter"),
    (Record, "hash"),
    (Member, "scope_resolution"),
    (Operator, "binary unary range"),
    (Index, "element_reference"),
    (Assign, "operator_assignment"),
    (If, "if elsif if_modifier conditional"),
    (Unless, "unless unless_modifier"),
    (Switch, "case case_match"),
    (Case, "when in_clause"),
    (Loop, "while until for while_modifier until_modifier"),
    (Try, "begin body_statement rescue_modifier"),
    (Catch, "rescue"),
    (Return, "return"),
    (Jump, "break next"),
    (Function, "method singleton_method block do_block"),
    (Parameter, "optional_parameter keyword_parameter"),
    (Class, "module singleton_class"),
];

static WORDS: Vocabulary = Vocabulary::new(&[
    (SelfName, "self"),
    (Constructor, "initialize"),
    (Import, "require"),
    (Declaration, "require require_relative autoload attr_reader attr_writer attr_accessor private
        public protected private_constant private_class_method module_function sig Struct"),
    (Thrower, "raise fail"),
    (OneTuple, "left_assignment_list block_parameters destructured_parameter"),
    (Transparent, "to_s String freeze clone"),
    (Collection, "Array Hash Set String"),
    (ForEach, "each_pair each_with_index"),
    (Items, "entries"),
    (Rejects, "reject none?"),
    (Search, "match find_by"),
    (Formatter, "format sprintf"),
    (ConsolePrint, "puts print printf p pp warn"),
    (Printer, "printf"),
    (Module, "Time IO"),
    (Idiom, "collect select reject where filter_map each_with_index each_with_object inject any?
        all? none? detect find_index times empty? fetch nil? zero? positive? negative? then to_set
        to_h chars at compact dig entries"),
    (Adds, "tally"),
    (Orders, "between?"),
    (Equates, "include? key?"),
    (Library, "upcase downcase capitalize strip lstrip rstrip chomp sub gsub sort_by uniq shift
        unshift drop start_with? end_with? ljust rjust to_i to_f puts TypeError KeyError RangeError
        RuntimeError IndexError ArgumentError"),
    (TestSign, "test("),
    (TestPrefix, "test_"),
    (TestCall, "it specify example scenario test xit xspecify xexample xscenario fit fspecify
        fexample focus"),
    (GroupCall, "describe context feature shared_examples xdescribe xcontext fdescribe fcontext"),
    (Namespace, "RSpec"),
    (Private, "private"),
    (Focus, "focus fit fspecify fexample fdescribe fcontext"),
    (SkipMark, "skip pending xit xspecify xexample xscenario xdescribe xcontext"),
    (RunIf, "if"),
    (Exit, "exit exit!"),
    (SkipCall, "skip pending omit"),
    (SharedExamples, "it_behaves_like include_examples"),
    (Matcher(Holds), "contain_exactly match_array"),
    (Condition(Equal), "eql?"),
    (Condition(Holds), "include? start_with? end_with?"),
    (Condition(Type), "is_a? kind_of?"),
    (Condition(Nil), "nil?"),
    (Condition(Empty), "empty?"),
    (Asserter, "should"),
    (ImplicitSubject, "is_expected"),
    (MockCheck, "expects should_receive"),
    (Verify, "verify"),
    (Wildcard, "any_args instance_of kind_of"),
    (PartialMatcher, "hash_including"),
    (BroadError, "StandardError"),
    (BareFailure, "flunk"),
]);
