import pytest

from agent_record.text.failures import ends_in_failure


@pytest.mark.parametrize(
    "output",
    [
        "--- FAIL: TestCart (0.00s)\nFAIL\nFAIL\tshop/cart\t0.2s\nok  \tshop/tax\t0.1s\nFAIL\n",
        "# shop/cart\ncart/total.go:12:3: missing return",
        "FAILED tests/test_cart.py::test_total - assert 1 == 2\n1 failed, 7 passed in 0.31s",
        "\x1b[31m===== \x1b[1m2 failed\x1b[0m, 1 warning in 1.20s =====\x1b[0m\r\n",
        "Ran 3 tests in 0.001s\n\nFAILED (failures=1)",
        "Tests:       1 failed, 4 passed, 5 total\nTime:        1 s",
        " Test Files  1 failed (1)\n      Tests  2 failed | 3 passed (5)",
        " 12 pass\n 1 fail\nRan 13 tests across 2 files.",
        "test result: FAILED. 3 passed; 1 failed; 0 ignored",
        "src/cart.ts(4,7): error TS2322: Type 'string' is not assignable to type 'number'.",
        "cart.c:9:5: error: expected ';' before 'return'\nmake: *** [all] Error 1",
        "12 examples, 2 failures",
        "\u2009ELIFECYCLE\u2009 Test failed. See above for more details.",
        "\u2716 3 problems (2 errors, 1 warning)",
        "[INFO] BUILD FAILURE\n[INFO] Total time: 2 s",
        "8 passed in 0.3s\n1 failed, 7 passed in 0.3s",
    ],
)
def test_a_report_of_failure(output):
    assert ends_in_failure(output)


@pytest.mark.parametrize(
    "output",
    [
        "",
        "test result: ok. 4 passed; 0 failed; 0 ignored",
        " 12 pass\n 0 fail",
        "7 passed, 1 xfailed in 0.31s",
        "12 examples, 0 failures",
        "Found 0 errors. Watching for file changes.",
        '    if failed:\n        print("FAIL")\n        raise Error("2 failed")',
        "a1b2c3d Fix the 3 failed tests",
        'cart.go:12:\treturn errors.New("cannot total")',
        "cart.c:9:5: warning: unused variable 'error'",
        "1 failed, 7 passed in 0.3s\nRestored the fix.\n8 passed in 0.3s",
        "FAIL\n" + "an unrelated line\n" * 40,
    ],
)
def test_no_report_of_failure(output):
    assert not ends_in_failure(output)
