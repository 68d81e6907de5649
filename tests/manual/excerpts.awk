# Given source files and then pages of Markdown, fails unless each block of C, C++ or Fortran in the pages is an excerpt
# of a source file. Blanks and comments do not count, and a comment that starts with "..." stands for lines left out.

function bare(line) {
  gsub(/\/\*([^*]|\*[^\/])*\*\/|(^|[ \t])! .*|[ \t]/, "", line)
  return line
}

function is_excerpt(    file, rest, i, at) {
  for (file in text) {
    rest = text[file]
    for (i = 1; i <= count && (at = index(rest, pieces[i])); i++) rest = substr(rest, at + length(pieces[i]))
    if (i > count) return 1
  }
  return 0
}

FILENAME !~ /\.md$/ {
  text[FILENAME] = text[FILENAME] bare($0)
  next
}

/^```(c|cpp|fortran)$/ {
  start = FNR
  pieces[count = 1] = ""
  next
}

!start { next }

/^```$/ {
  if (!is_excerpt()) {
    print FILENAME ":" start ": no test or example has this code; tests/manual/ is the place for it"
    failed = 1
  }
  start = 0
  next
}

/^ *(\/\*|!) \.\.\./ && pieces[count] != "" { pieces[++count] = "" }

{ pieces[count] = pieces[count] bare($0) }

END { exit failed }
