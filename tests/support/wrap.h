/* Defines a function that the linker, given --wrap=name, puts in the way of `name`. That one becomes real_name. */
#ifndef WEFT_TESTS_WRAP_H
#define WEFT_TESTS_WRAP_H

#define WRAPPED(result, name, ...)                                                                                     \
  result real_##name(__VA_ARGS__) __asm__("__real_" #name);                                                            \
  result wrapped_##name(__VA_ARGS__) __asm__("__wrap_" #name) __attribute__((visibility("default")));                  \
  result wrapped_##name(__VA_ARGS__)

#endif
