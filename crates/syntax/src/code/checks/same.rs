use crate::code::{same_but_for_comments, same_tree};

#[test]
fn what_a_formatter_changes_is_the_same_tree() {
    for (path, before, after) in [
        ("a.py", "x = f( 'a',b )  # why\n", "x = f(\n    \"a\",\n    b,\n)\n"),
        ("a.py", "if (a and\n  b): y = (1); z = 2", "if a and b:\n    y = 1\n    z = 2\n"),
        (
            "a.py",
            "def f():\n  '''Old.'''\n  return 'it\\'s'",
            "def f():\n    \"\"\"Old.\"\"\"\n    return \"it's\"\n",
        ),
        ("a.py", "from a import b, c\nx = 1 + \\\n 2", "from a import (\n b,\n c,\n)\nx = 1 + 2"),
        ("a.py", "f( 'a' ) # noqa\ng(1,2)", "f(\"a\")  # noqa\ng(\n    1,\n    2,\n)"),
        ("a.py", "x = 1\n", "\u{feff}x = 1\r\n"),
        ("a.js", "const f = x => g('a', [1,2])", "const f = (x) => g(\"a\", [1, 2,]);"),
        (
            "a.ts",
            "interface A { a: 1, b: 2 }\nconst f = x => 1",
            "interface A {\n a: 1;\n b: 2;\n}\nconst f = (x) => 1;",
        ),
        (
            "a.tsx",
            "const a = <p id='a'>one two</p>",
            "const a = (\n <p id=\"a\">\n  one\n  two\n </p>\n);",
        ),
        (
            "a.rs",
            "fn f(a:u8){assert_eq!(g(a),vec![1]);}",
            "// Why.\nfn f(\n a: u8,\n) {\n assert_eq!(g(a), vec![1,],);\n}",
        ),
        (
            "a.rs",
            "fn f(){match a{1=>{g();},_=>(1)}}",
            "fn f() { match a { 1 => { g(); } _ => 1, } }",
        ),
        (
            "a.go",
            "package a\nfunc f(){a();b(1)}",
            "package a\n\n// f is.\nfunc f() {\n\ta()\n\tb(\n1,\n)\n}",
        ),
        (
            "A.java",
            "class A{int f(){return (1+2);}}",
            "class A {\n /** Doc. */\n int f() { return 1 + 2; }\n}",
        ),
        ("a.rb", "x = ['a', 1]; y = 2", "x = [\n  \"a\",\n  1,\n]\ny = 2"),
        ("a.php", "<?php f('a');", "<?php\n// why\nf(\"a\",);"),
        ("A.cs", "class A{int F()=>(1);}", "class A\n{\n    int F() => 1;\n}"),
    ] {
        assert!(same_tree(path, before, after), "{path}: {before}");
    }
}

#[test]
fn what_may_behave_differently_is_not() {
    for (path, before, after) in [
        ("a.py", "x = (1,)", "x = (1)"),
        ("a.py", "x = a[1,]", "x = a[1]"),
        ("a.py", "x = (a + b) * c", "x = a + b * c"),
        ("a.py", "x = (a < b) < c", "x = a < b < c"),
        ("a.py", "if a:\n  b()\n  c()", "if a:\n  b()\nc()"),
        ("a.py", "x = 'a b'", "x = 'a  b'"),
        ("a.py", "x = f'{a}'", "x = '{a}'"),
        ("a.py", "x = 'a' 'b'", "x = \"a' 'b\""),
        ("a.py", "x = 1", "x = 1.0"),
        ("a.py", "'''Usage: KM'''", "'''Fares.'''"),
        ("a.py", "import a  # noqa", "import a"),
        ("a.py", "f(a, b)  # noqa", "f(\n    a, b\n)  # noqa"),
        ("a.ts", "// @ts-expect-error\nf(a, b)", "// @ts-expect-error\nf(\n  a,\n  b,\n);"),
        ("a.js", "/* node:coverage ignore next */\nf()", "f()"),
        ("a.rs", "/// The help text.\nstruct A;", "/// Another.\nstruct A;"),
        ("a.js", "/** @type {string} */ let a", "/** @type {number} */ let a"),
        ("A.java", "class A {}", "// C:\\users\nclass A {}"),
        ("a.py", "def f():\n  '''>>> 1\n  1'''", "def f():\n  '''>>> 1\n  2'''"),
        ("a.py", "x: int = 1", "x: str = 1"),
        ("a.py", "x = (", "x =  ("),
        ("a.js", "x = [1,,]", "x = [1,]"),
        ("a.js", "x = (a?.b).c", "x = a?.b.c"),
        ("a.js", "for (a;;) {}", "for (;a;) {}"),
        ("a.js", "if (a); b()", "if (a) b()"),
        ("a.js", "function f() { return\n1 }", "function f() { return 1 }"),
        ("a.js", "x = `${a}`", "x = '${a}'"),
        ("a.js", "x = `'a'`", "x = `\"a\"`"),
        ("a.js", "/** @jest-environment node */ a()", "/** @jest-environment jsdom */ a()"),
        ("a.jsx", "x = <p><b/> a</p>", "x = <p><b/>\n a</p>"),
        ("a.ts", "// @ts-expect-error\nf(1)", "f(1)"),
        ("a.rs", "fn f() -> u8 { 1 }", "fn f() -> u8 { 1; }"),
        ("a.rs", "fn f() { g('a') }", "fn f() { g(\"a\") }"),
        ("a.rs", "fn f() { (a.b)() }", "fn f() { a.b() }"),
        ("a.rs", "fn f() { m!(a == b) }", "fn f() { m!(a = = b) }"),
        (
            "a.rs",
            "/// ```\n/// f(1);\n/// ```\nfn f() {}",
            "/// ```\n/// f(2);\n/// ```\nfn f() {}",
        ),
        (
            "a.rs",
            "/// ```\n\n/// f(1);\n/// ```\nfn f() {}",
            "/// ```\n\n/// f(2);\n/// ```\nfn f() {}",
        ),
        ("a.go", "package a", "//go:build ignore\n\npackage a"),
        (
            "a.go",
            "package a\nfunc Example() {\n// Output:\n// 1\n}",
            "package a\nfunc Example() {\n// Output:\n// 2\n}",
        ),
        ("a.rb", "x = '#{a}'", "x = \"#{a}\""),
        ("a.rb", "a, = x", "a = x"),
        ("a.rb", "x = 1", "# frozen_string_literal: true\nx = 1"),
        ("a.php", "<?php f('$a');", "<?php f(\"$a\");"),
        (
            "a.php",
            "<?php class A { /** @test */ function a() {} }",
            "<?php class A { function a() {} }",
        ),
        ("A.cs", "#if A\nclass A {}\n#endif", "#if B\nclass A {}\n#endif"),
        ("A.cs", "#if A\n#else\nclass A {}\n#endif", "#if A\n#else\nclass B {}\n#endif"),
        ("a.lua", "x = 1", "x  = 1"),
    ] {
        assert!(!same_tree(path, before, after), "{path}: {before}");
    }
}

#[test]
fn a_comment_may_change_where_nothing_else_does() {
    for (path, before, after) in [
        ("a.py", "def f():\n    return 1\n", "def f():\n    # Why.\n    return 1  # So.\n"),
        ("a.js", "/*\n Old.\n*/\nf()\n", "// New.\nf()\n"),
        ("a.ts", "let a: A\n", "/** What it is. */\nlet a: A\n"),
        ("a.rs", "fn f() {} // Old.\n", "// New.\nfn f() {}\n"),
        ("a.go", "package a\nfunc f() {}\n", "package a\n// f is.\nfunc f() {}\n"),
        ("A.java", "class A {}\n", "/** It is. */\nclass A {}\n"),
        ("a.rb", "x = 1\n", "# Why.\nx = 1\n"),
        ("a.php", "<?php\nf();\n", "<?php\n// Why.\nf();\n"),
        ("A.cs", "class A {}\n", "// Why.\nclass A {}\n"),
    ] {
        assert!(same_but_for_comments(path, before, after), "{path}: {after}");
    }
    for (path, before, after) in [
        ("a.py", "if a:\n    b\n    c\n", "if a:\n    b\n      c  # So.\n"),
        ("a.py", "x = 1 + 2\n", "x = 1 +\n    2\n"),
        ("a.py", "x = 1 + \\\n  2\n", "x = 1 + \\\n# Why.\n  2\n"),
        ("a.py", "x = 1 + \\\n  2\n", "x = 1 + \\  # Why.\n  2\n"),
        ("a.py", "#!/bin/python\nx\n", "#!/bin/python\r\nx\r\n"),
        ("a.js", "x = `\n`\n", "x = `\n// Why.\n`\n"),
        ("a.js", "function f() { return 1 }", "function f() { return /*\n*/1 }"),
        ("a.js", "a ?? (b || c)", "a ?? b || c"),
        ("a.rs", "fn f() {\n}\n", "fn f() {\n/// Why.\n}\n"),
        ("a.go", "package a\nvar a = []int{\n1,\n}\n", "package a\nvar a = []int{\n1\n}\n"),
        ("A.java", "class A { int a; }", "class A { int a;; }"),
        ("a.rb", "a\n  .b\n", "a\n\n  .b\n"),
        ("a.php", "<?php f(1);", "\u{feff}<?php f(1);"),
    ] {
        assert!(!same_but_for_comments(path, before, after), "{path}: {after}");
    }
}
