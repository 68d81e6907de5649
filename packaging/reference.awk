# Turns the public headers into the reference in weft(3): comments become text, and declarations follow as they stand.

function escaped(text) {
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  return "\\&" text
}

function show(mode) {
  if (mode != shown) print mode == "code" ? ".RS 2\n.nf" : shown == "code" ? ".fi\n.RE\n.PP" : ".PP"
  shown = mode
}

FNR == 1 {
  show("")
  name = FILENAME
  sub(/.*\//, "", name)
  print ".SH <weft/" name ">"
  in_api = 0
}

/^WEFT_(BEGIN|END)_API/ { in_api = /BEGIN/; next }

/^\/\*/ && (FNR == 1 || in_api) { in_comment = 1 }

in_comment {
  in_comment = !sub(/ *\*\/$/, "")
  sub(/^(\/\*\*?| \*) ?/, "")
  if ($0 !~ /^  /) sub(/^ /, "")
  show($0 == "" ? "" : $0 ~ /^  / ? "code" : "text")
  if ($0 != "") print escaped($0)
  next
}

/^$/ { show("") }

in_api && $0 != "" {
  show("code")
  print escaped($0)
}

END { show("") }
