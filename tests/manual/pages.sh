# shellcheck shell=bash
# The manual agrees with the code.
# shellcheck source=tests/support/shell.sh
. "$WEFT_SOURCE/tests/support/shell.sh"

# The tutorial's code is left out: tutorial.sh runs it as it stands.
test_the_code_shown_is_code_that_the_tests_run() {
  local sources pages
  cd "$WEFT_SOURCE" || exit
  mapfile -t sources < <(find apps/examples codelets tests -name '*.[ch]' -o -name '*.c[cu]' -o -name '*.f90')
  mapfile -t pages < <(find README.md doc -name '*.md' ! -name tutorial.md)
  LC_ALL=C awk -f tests/manual/excerpts.awk "${sources[@]}" "${pages[@]}"
}

test_the_reference_lists_every_header() {
  for header in "$WEFT_SOURCE"/lib/include/weft/*.h; do
    grep -qF "(../lib/include/weft/${header##*/})" "$WEFT_SOURCE/doc/api.md" || fail "doc/api.md lacks ${header##*/}"
  done
}

test_every_name_exists() {
  cd "$WEFT_SOURCE" || exit
  names() { grep -rhoIE '\<(weft|WEFT)_[A-Za-z0-9_]+' "$@" | sort -u; }
  unknown=$(comm -23 <(names README.md doc) <(names apps codelets lib packaging quickstart tests))
  ! grep -vE '^$|_X($|_)' <<<"$unknown" || fail "the manual has these names, and the code has not"
}

test_links_lead_somewhere() {
  local page link target
  cd "$WEFT_SOURCE" || exit
  while IFS=: read -r page link; do
    target=$(dirname "$page")/${link%#*}
    [[ $link != '#'* ]] || target=$page
    [[ -e $target ]] || fail "$page links to $link"
    [[ $link != *'#'* ]] || sed -n 's/^#* //p' "$target" | tr -d "'\`,." | tr 'A-Z ' 'a-z-' | grep -x "${link#*#}" ||
      fail "$page links to $link"
  done < <(grep -oE '\]\([^):]+\)' README.md doc/*.md | tr -d '])(')
  for page in doc/*.md; do grep -qF "($page)" README.md || fail "README.md does not list $page"; done
}

run_tests
