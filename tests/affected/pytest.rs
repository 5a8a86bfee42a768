//! What a traced run of pytest tells of a change.

use super::{config, listed, passed, selects};
use crate::support::{Agent, Project};

const SHOP: &[(&str, &str)] = &[
    ("shop/__init__.py", "from . import price, ship\n"),
    (
        "shop/price.py",
        "RATE = 2\n\n\ndef gross(net):\n    return net * RATE\n\n\ndef idle():\n    return 0\n",
    ),
    ("shop/ship.py", "def fee(kg):\n    return kg + 5\n"),
    ("limits.py", "MOST = 9\n"),
    ("orphan.py", "X = 1\n"),
    ("rates.csv", "1\n"),
    ("conftest.py", ""),
    (
        "tests/test_price.py",
        "import shop\n\n\ndef test_gross():\n    assert shop.price.gross(2) == 4\n",
    ),
    ("tests/test_ship.py", "import shop\n\n\ndef test_fee():\n    assert shop.ship.fee(1) == 6\n"),
    (
        "tests/test_limit.py",
        "from limits import MOST\n\n\ndef test_most():\n    assert MOST == 9\n",
    ),
    (
        "tests/test_named.py",
        "import importlib\n\n\ndef test_most():\n    assert importlib.import_module('lim' + 'its').MOST == 9\n",
    ),
];

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_function_counts_where_it_ran_and_a_module_where_it_was_loaded() {
    for command in ["pytest", "pytest -n 2 tests", "PYTHONPATH=. pytest --import-mode=importlib"] {
        let both = "tests/test_price.py tests/test_ship.py";
        selects(
            &passed(command, SHOP),
            &[
                ("sed -i 's/net \\*/net +/' shop/price.py", "tests/test_price.py"),
                ("echo 'def more(): pass' >> shop/price.py", "tests/test_price.py"),
                ("sed -i 's/RATE = 2/RATE = 3/' shop/price.py", both),
                ("sed -i 's/return 0/return 1/' shop/price.py", "tests/test_price.py"),
                ("echo 'MOST = 8' > limits.py", "tests/test_limit.py tests/test_named.py"),
                ("sed -i s/6/7/ tests/test_ship.py", "tests/test_ship.py"),
                ("echo 'def test_new(): pass' > tests/test_new.py", "tests/test_new.py"),
                ("echo 'X = 2' > orphan.py", "all"),
                ("echo 'X = 2' > shop/new.py", "all"),
                ("echo 2 > rates.csv", "all"),
                ("echo 'X = 2' > conftest.py", "all"),
                ("rm limits.py", "tests/test_limit.py tests/test_named.py"),
                ("rm orphan.py", "all"),
            ],
        );
    }
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_result_that_is_made_once_counts_for_all_who_use_it() {
    let kept = ["fixture", "global", "lookup", "attempt", "flag", "object", "class", "decorator"];
    let made = |name: &&str| format!("def by_{name}():\n    return '{name}'\n\n\n");
    let makers: String = kept.iter().chain(&["thread"]).map(made).collect();
    let fixture = "import pytest, make\n\n\n@pytest.fixture(scope='session')\ndef shared():\n    return make.by_fixture()\n";
    let user = "import keep\n\n\ndef test_it(shared):\n    assert all(keep.everything())\n";
    let threaded = "import make, threading\n\n\ndef test_it():\n    one = threading.Thread(target=make.by_thread)\n    one.start()\n    one.join()\n";
    let project = passed(
        "pytest",
        &[
            ("make.py", &makers),
            ("keep.py", include_str!("keepers.py.txt")),
            ("conftest.py", fixture),
            ("test_a.py", user),
            ("test_b.py", user),
            ("test_c.py", threaded),
        ],
    );
    let change = |name: &str| format!("sed -i \"s/'{name}'/0/\" make.py");
    for name in kept {
        selects(&project, &[(&change(name), "test_a.py test_b.py")]);
    }
    selects(&project, &[(&change("thread"), "test_c.py")]);
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_module_that_a_cache_hands_on_counts_for_all_who_use_that() {
    let finder = "import functools, importlib\n\n\n@functools.cache\ndef find(name):\n    return importlib.import_module(name)\n\n\ndef one():\n    assert [1] == [1]\n";
    let test = |call: &str| format!("import finder\n\n\ndef test_it():\n    {call}\n");
    let (finds, rewrites) = (
        test("assert finder.find('de').WORD"),
        "import pytest\n\npytest.register_assert_rewrite('finder')\n",
    );
    let is_rewritten = test("finder.one()\n    assert '@pytest_ar' in vars(finder)");
    for (conftest, remark, other, runs_one) in [
        (rewrites, "", &is_rewritten, "test_c.py"),
        ("", "# Not for numba.\n", &test("finder.one()"), "test_a.py test_b.py test_c.py"),
    ] {
        let files = [
            ("conftest.py", conftest),
            ("finder.py", &format!("{remark}{finder}")),
            ("de.py", "WORD = 'ja'\n"),
            ("test_a.py", &finds),
            ("test_b.py", &finds),
            ("test_c.py", other),
            ("test_d.py", "def test_it():\n    assert 1\n"),
        ];
        selects(
            &passed("pytest", &files),
            &[
                ("echo 'WORD = 0' > de.py", "test_a.py test_b.py test_c.py"),
                ("sed -i 's/== .1./== [2]/' finder.py", runs_one),
            ],
        );
    }
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_function_s_own_collection_and_a_decorator_s_text_are_no_cache() {
    let code = "def route(path):\n    return lambda it: it\n\n\n@route('/cache')\ndef each(make):\n    done: set = set()\n    if not done:\n        done.add(make())\n\n\ndef one():\n    return 1\n";
    let test = |make: &str| format!("import app\n\n\ndef test_it():\n    app.each({make})\n");
    let files = [("app.py", code), ("test_a.py", &test("app.one")), ("test_b.py", &test("int"))];
    selects(&passed("pytest", &files), &[("sed -i 's/return 1/return 2/' app.py", "test_a.py")]);
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn programs_readers_of_source_and_imports_by_libraries_are_not_overlooked() {
    let starts = "import subprocess, sys\n\n\ndef test_it():\n    subprocess.run([sys.executable, '-I', '-c', ''], check=True)\n";
    let searches =
        "import subprocess\n\n\ndef test_it():\n    subprocess.run(['git', 'grep', 'print'])\n";
    let reads = "def test_it():\n    assert 'print' not in open('shop/ship.py').read()\n";
    let by_library =
        "import logging.config\n\n\ndef test_it():\n    logging.config._resolve('routes')\n";
    let more = [
        ("tests/test_starts.py", starts),
        ("tests/test_searches.py", searches),
        ("tests/test_reads.py", reads),
        ("tests/test_routes.py", by_library),
        ("routes.py", ""),
    ];
    selects(
        &passed("pytest", &[SHOP, &more].concat()),
        &[
            (
                "sed -i s/5/6/ shop/ship.py",
                "tests/test_reads.py tests/test_searches.py tests/test_ship.py tests/test_starts.py",
            ),
            (
                "sed -i 's/net \\*/net +/' shop/price.py",
                "tests/test_price.py tests/test_searches.py tests/test_starts.py",
            ),
            ("echo 'HOME = 1' > routes.py", "all"),
        ],
    );
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_python_program_that_a_test_starts_counts_by_what_it_ran() {
    let starts = |words: &str| {
        format!(
            "import subprocess, sys\n\n\ndef test_it():\n    subprocess.run([sys.executable, {words}])\n"
        )
    };
    let main = "import os, sys, shop\n\nshop.ship.fee(1)\nif 'dies' in sys.argv:\n    os._exit(0)\nif 'nests' in sys.argv:\n    os.system('true')\n";
    let more = [
        ("shop/__main__.py", main),
        ("tool.py", "import shop\n\nshop.price.gross(1)\n"),
        ("tests/test_module.py", &starts("'-m', 'shop'")),
        ("tests/test_script.py", &starts("'tool.py'")),
        ("tests/test_tool.py", &starts("'-m', 'json.tool', 'rates.csv'")),
        ("tests/test_dies.py", &starts("'-m', 'shop', 'dies'")),
        ("tests/test_nests.py", &starts("'-m', 'shop', 'nests'")),
    ];
    let with_the_untraced = |names: &[&str]| {
        let mut all = [names, &["dies", "nests", "tool"]].concat();
        all.sort_unstable();
        all.iter().map(|name| format!("tests/test_{name}.py")).collect::<Vec<_>>().join(" ")
    };
    selects(
        &passed("pytest", &[SHOP, &more].concat()),
        &[
            ("sed -i s/5/6/ shop/ship.py", &with_the_untraced(&["module", "ship"])),
            ("sed -i 's/net \\*/net +/' shop/price.py", &with_the_untraced(&["price", "script"])),
            ("echo 'print()' >> shop/__main__.py", &with_the_untraced(&["module"])),
            ("echo 'print()' >> tool.py", &with_the_untraced(&["script"])),
        ],
    );
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn new_names_and_edited_prose_reach_only_their_users() {
    let reads = "import pathlib\n\n\ndef test_it():\n    assert (pathlib.Path('docs') / 'fees.md').read_text()\n    assert pathlib.Path('docs/other.md').exists()\n";
    let more = [
        ("shop/plugin.py", ""),
        ("docs/fees.md", "Five.\n"),
        ("docs/other.md", "More.\n"),
        ("tests/test_pages.py", reads),
    ];
    let project = passed("pytest", &[SHOP, &more].concat());
    let adds = |line: &str| {
        format!("sed -i -e '1i {line}' -e 's/return net/return X and net/' shop/price.py")
    };
    let (one, both) = ("tests/test_price.py", "tests/test_price.py tests/test_ship.py");
    selects(
        &project,
        &[
            (&adds("import json as X"), one),
            (&adds("from .ship import fee as X"), one),
            (&adds("from . import ship as X"), one),
            (&adds("X = frozenset()"), one),
            (&adds("import wave as X"), both),
            (&adds("from . import plugin as X"), both),
            (&adds("X = print()"), both),
            ("echo Six. > docs/fees.md", "tests/test_pages.py"),
            ("echo Less. > docs/other.md", "all"),
            ("echo Less. > docs/other.md; sed -i s/5/6/ shop/ship.py", "tests/test_ship.py"),
        ],
    );
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_file_that_comes_or_goes_reaches_its_users_and_those_who_looked_for_it() {
    let test = |code: &str| {
        format!("import importlib.util, os, pathlib, subprocess\n\n\ndef test_it():\n    {code}\n")
    };
    let more = [
        ("tests/cases/one.txt", ""),
        ("tests/test_cases.py", &*test("list(pathlib.Path('tests/cases').glob('*'))")),
        ("tests/test_lists.py", &test("os.listdir('shop')")),
        ("tests/test_git.py", &test("subprocess.run(['git', 'ls-files', '--error-unmatch', '.'])")),
        ("tests/test_seeks.py", &test("assert not importlib.util.find_spec('shop.fast')")),
        ("tests/test_exists.py", &test("assert not os.path.exists('tests/cases/options.ini')")),
    ];
    let project = passed("pytest", &[SHOP, &more].concat());
    let adds = |path: &str, name: &str| {
        format!("mkdir -p $(dirname {path}); touch {path}; echo '\"{name}\"' > tests/test_new.py")
    };
    let with_listers = "tests/test_lists.py tests/test_new.py";
    selects(
        &project,
        &[
            (&adds("shop/tax.py", "shop.tax"), with_listers),
            (&adds("shop/tax/__init__.py", "shop.tax"), with_listers),
            (&adds("shop/json.py", "shop.json"), with_listers),
            (&adds("tax.py", "tax"), "tests/test_new.py"),
            (&adds("tax.py", "taxes"), "all"),
            (&adds("shop/fast.py", "shop.fast"), "all"),
            (&adds("json.py", "json"), "all"),
            (&adds("tests/__init__.py", "tests"), "all"),
            (&adds("tests/cases/two.txt", "two.txt"), "tests/test_cases.py tests/test_new.py"),
            (&adds("tests/cases/two.txt", "other"), "all"),
            (&adds("tests/cases/one.txt", "one.txt").replace("touch", "echo 1 >"), "all"),
            (&adds("tests/cases/options.ini", "options.ini"), "all"),
            (&adds("shop/two.txt", "two.txt"), "all"),
            ("mkdir more; echo 'def test_it(): pass' > more/test_ship.py", "all"),
            ("rm limits.py tests/test_limit.py", "tests/test_named.py"),
            (
                "rm shop/ship.py",
                "tests/test_lists.py tests/test_price.py tests/test_seeks.py tests/test_ship.py",
            ),
            ("rm shop/__init__.py", "all"),
        ],
    );
    let agent = Agent::witnessed(&project, "bash");
    agent.write("shop/tax.py", "def due():\n    return 1\n").passes();
    let test = "from shop import tax\n\n\ndef test_due():\n    assert tax.due() == 1\n";
    agent.write("tests/test_tax.py", test).passes();
    agent.stop().refuses("Run `pytest tests/test_lists.py tests/test_tax.py`");
    agent.bash("pytest tests/test_lists.py tests/test_tax.py");
    agent.stop().is_silent();
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_new_file_may_be_collected_ignored_or_listed_by_git() {
    let lists = "import subprocess\n\n\ndef test_it():\n    subprocess.run(['git', 'ls-files'])\n";
    let files = [SHOP, &[("tests/__init__.py", ""), ("tests/test_git.py", lists)]].concat();
    selects(
        &passed("pytest --ignore tests/slow", &files),
        &[
            ("touch tests/test_new.py", "tests/test_git.py tests/test_new.py"),
            ("mkdir tests/slow; touch tests/slow/test_new.py", "all"),
        ],
    );
    let change = "touch tax.py; echo '\"tax\"' > tests/test_new.py";
    selects(&passed("pytest --doctest-modules", &files), &[(change, "all")]);
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_signature_or_a_new_method_counts_where_it_is_used_or_inspected() {
    let test = |code: &str| format!("import inspect, shop\n\n\ndef test_it():\n    {code}\n");
    let cart = "class Cart:\n    def __init__(self):\n        self.items = []\n";
    let more = [
        ("shop/__init__.py", "from . import cart, price, ship\n"),
        ("shop/cart.py", cart),
        ("tests/test_cart.py", &test("shop.cart.Cart()")),
        ("tests/test_help.py", &test("inspect.signature(shop.ship.fee)")),
    ];
    selects(
        &passed("pytest", &[SHOP, &more].concat()),
        &[
            ("sed -i 's/(net)/(net, tax=0)/' shop/price.py", "tests/test_price.py"),
            ("sed -i 's/(kg)/(kg: int)/' shop/ship.py", "tests/test_help.py tests/test_ship.py"),
            ("sed -i 's/5/6/' shop/ship.py", "tests/test_ship.py"),
            ("echo '    def total(self): pass' >> shop/cart.py", "tests/test_cart.py"),
        ],
    );
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_file_s_first_doctest_is_run() {
    let users = "tests/test_limit.py tests/test_named.py";
    let files = [SHOP, &[("fees.md", "Five.\n"), ("tests/__init__.py", "")]].concat();
    selects(
        &passed("pytest --doctest-modules --doctest-glob=fees.md", &files),
        &[
            ("echo 'def more(): pass' >> limits.py", users),
            ("echo 'def more(): \">>> 1\"' >> limits.py", &format!("limits.py {users}")),
            ("echo '>>> 1' > fees.md; echo 'MOST = 8' > limits.py", &format!("fees.md {users}")),
        ],
    );
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn only_a_run_that_asks_for_it_is_traced_and_the_code_is_none_the_wiser() {
    let code = "import warnings\n\nwarnings.warn('old', stacklevel=2)\n\n\ndef one(a):\n    'Doc.'\n    return a\n";
    let test = "import builtins, pytest\n\n\ndef test_it():\n    with pytest.warns() as said:\n        import old\n    assert said[0].filename == __file__ and old.one.__doc__ == 'Doc.'\n    print('traced', hasattr(builtins, '__greenlatch__'))\n";
    let plain = config("pytest -s").replace("'affected'", "'full'");
    let more = [("old.py", code), ("tests/test_old.py", test), ("greenlatch.toml", &plain)];
    let project = Project::with(&[SHOP, &more].concat());
    project.greenlatch(&["run"]).exits(0).says("traced False");
    project.sh("sed -i 's/kg + 5/5 + kg/' shop/ship.py").exits(0);
    assert_eq!(listed(&project), "all");
    project.greenlatch(&["run", "--affected"]).exits(0).says("traced True").says("green");
    project.sh("git checkout -q . && sed -i 's/kg + 5/kg + 2 + 3/' shop/ship.py").exits(0);
    project.greenlatch(&["run", "--affected"]).exits(0).says("1 passed");
    assert_eq!(project.is("partial")["suites"][0]["affected"]["passed"], 1);
}
