# shellcheck shell=bash
# What all commands of the weft program share: help, options, exit statuses. And `weft info`.
# shellcheck source=tests/support/shell.sh
. "$WEFT_SOURCE/tests/support/shell.sh"

test_help_lists_commands_and_options() {
  weft --help >help
  grep -q '^  info ' help
  weft info --help >help
  grep -q -- '--threads N' help
  [[ $(weft --version) =~ ^weft\ [0-9.]+$ ]]
}

test_bad_usage_has_status_2() {
  fails_with 2 "no command" weft
  fails_with 2 "'inof' is no command" weft inof
  fails_with 2 "unknown option '--fast'" weft info --fast
  fails_with 2 "--threads needs a value" weft info --threads
  fails_with 2 "whole number from 1" weft info --threads 1.5
  fails_with 2 "auto, cpu or cuda, not 'gpu'" weft info --device gpu
  fails_with 2 "unexpected 'more'" weft info more
}

test_an_error_is_printed_once() {
  fails_with 2 "unknown option" on_ranks 2 weft info --fast
  [[ $(grep -c '^weft: ' stderr) == 1 ]]
}

test_lost_results_have_status_1() {
  fails_with 1 "cannot write the results" sh -c 'weft info >/dev/full'
}

test_info_shows_every_rank() {
  on_ranks 3 weft info --json --parts 5 >info.json
  [[ $(wc -l <info.json) == 1 ]]
  [[ $(grep -o '"parts": 5' info.json | wc -l) == 3 ]]
  grep -q '"rank": 2' info.json
}

run_tests
