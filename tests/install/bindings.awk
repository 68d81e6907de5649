# From the Fortran modules, writes bindings.c and bindings.f90. Both print each constant, each structure's size and
# each field's offset.

function report(label, in_c, in_fortran) {
  c = c "printf(\"" label " %d\\n\", (int)" in_c ");\n"
  fortran = fortran "print '(a, 1x, i0)', '" label "', &\n" in_fortran "\n"
}

# Splits the line's list of declared names.
function declared(names) {
  sub(/ *!.*/, "")
  sub(/.*:: /, "")
  gsub(/ = [^,]*/, "")
  return split($0, names, /, /)
}

/^module weft/ { modules = modules "use " $2 "\n" }

/enumerator ::/ {
  count = declared(names)
  for (i = 1; i <= count; i++) report(names[i], names[i], names[i])
}

/end type/ { type = "" }

type != "" && !/:: handle / {
  count = declared(names)
  if (!seen[type]++) {
    variables = variables "type(" type "), target :: a_" type "\n"
    report(type, "sizeof(" type ")", "c_sizeof(a_" type ")")
  }
  for (i = 1; i <= count; i++)
    report(type "%%" names[i], "offsetof(" type ", " names[i] ")",
           "at(c_loc(a_" type "%" names[i] ")) - &\nat(c_loc(a_" type "))")
}

# Shares hold a datatype, so the library converts them.
/^  type, bind\(c\) ::/ && $4 != "weft_shares" { type = $4 }

END {
  gsub(/%%/, "%", fortran)
  printf "#include <stdio.h>\n#include <weft.h>\nint main(void) {\n%s}\n", c >"bindings.c"
  printf "%simplicit none\n%s%s", modules, variables, fortran >"bindings.f90"
  print "contains\ninteger(c_intptr_t) function at(address)\ntype(c_ptr), intent(in) :: address" >"bindings.f90"
  print "at = transfer(address, at)\nend function\nend" >"bindings.f90"
}
