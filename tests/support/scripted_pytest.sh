#!/bin/sh
# Prints what `pytest -v` would, so that tests of the gate need no Python. A test named
# test_NAME in tests/ fails while some file in src/ holds BUG_NAME, or NEEDS_NAME is in the
# tests and no `def NAME` is in src/.
filter=
[ "$1" = -k ] && filter=$2
passed=0 failed=0 skipped=0 deselected=0 lines= failures= cases= report=/dev/null
for word; do
    case $word in --junit*xml=*) report=${word#*=} ;; esac
done
for test in $(awk '/mark.skip/ { skip = "skip:" } /^def test_/ { sub(/\(.*/, ""); print skip $2; skip = "" }' tests/test_calc.py); do
    name=${test#*test_}
    id=tests/test_calc.py::test_$name
    opening="$cases<testcase classname='tests.test_calc' name='test_$name'>"
    if [ -n "$filter" ] && [ "$name" != "$filter" ]; then
        deselected=$((deselected + 1))
    elif [ "${test%%:*}" = skip ]; then
        skipped=$((skipped + 1)) lines="$lines$id SKIPPED (unconditional skip)\n"
        cases="$opening<skipped/></testcase>"
    elif grep -rqw "BUG_$name" src || { grep -qw "NEEDS_$name" tests/* && ! grep -rqw "def $name" src; }; then
        failed=$((failed + 1)) lines="$lines$id FAILED\n" failures="${failures}FAILED $id - assert 0 == 3\n"
        cases="$opening<failure message='assert 0 == 3'/></testcase>"
        [ "$1" = -x ] && break
    else
        passed=$((passed + 1)) lines="$lines$id PASSED\n"
        cases="$opening</testcase>"
    fi
done
echo "<testsuites><testsuite name='pytest'>$cases</testsuite></testsuites>" > "$report"
echo "============================= test session starts =============================="
ran=$((passed + failed + skipped))
if [ $deselected -gt 0 ]; then
    echo "collected $((ran + deselected)) items / $deselected deselected / $ran selected"
else
    echo "collected $ran items"
fi
echo
printf '%b' "$lines" | awk -v ran=$ran '{ printf "%s [%3d%%]\n", $0, NR * 100 / ran }'
echo
[ $failed -gt 0 ] && printf '=========================== short test summary info ============================\n%b' "$failures"
summary=
for part in "$failed failed" "$passed passed" "$skipped skipped" "$deselected deselected"; do
    [ "${part%% *}" -gt 0 ] && summary="${summary:+$summary, }$part"
done
echo "============================== ${summary:-no tests ran} in 0.01s ==============================="
[ $failed -eq 0 ] || exit 1
[ $ran -gt 0 ] || exit 5
