/* Options from the caller and from the environment. */
#include "lib/runtime/options.h"

#include <stdlib.h>
#include <string.h>

/* Keeps `*value` unless it is zero and the variable is set. */
static weft_status complete_count(const char *option, const char *variable, int most, int *value) {
  const char *text = getenv(variable);
  if (*value == 0 && text && *text) {
    char *end = NULL;
    const long number = strtol(text, &end, 10);
    WEFT_CHECK(!*end && number >= 1 && number <= most, WEFT_ERROR_ARGUMENT,
               "%s is \"%s\": it must be a whole number from 1 to %d", variable, text, most);
    *value = (int)number;
  }
  WEFT_CHECK(*value >= 0 && *value <= most, WEFT_ERROR_ARGUMENT, "%d %s were asked for: there can be 1 to %d", *value,
             option, most);
  return WEFT_OK;
}

/* Keeps `*choice` unless the variable is set. */
static weft_status read_choice(const char *variable, const char *const names[3], int *choice) {
  const char *text = getenv(variable);
  if (!text || !*text) return WEFT_OK;
  for (*choice = 0; *choice < 3; ++*choice)
    if (strcmp(text, names[*choice]) == 0) return WEFT_OK;
  return WEFT_FAIL(WEFT_ERROR_ARGUMENT, "%s is \"%s\": it must be %s, %s or %s", variable, text, names[0], names[1],
                   names[2]);
}

/* For an enum of three values, of which the first is auto. */
static weft_status complete_choice(const char *variable, const char *second, const char *third, int *choice) {
  WEFT_CHECK(*choice >= 0 && *choice < 3, WEFT_ERROR_ARGUMENT,
             "the option that %s stands for is %d, which means nothing", variable, *choice);
  return *choice ? WEFT_OK : read_choice(variable, (const char *[]){"auto", second, third}, choice);
}

weft_status weft_options_complete(weft_options *options) {
  int choices[] = {(int)options->device, (int)options->progress_thread, (int)options->shared_memory};
  WEFT_TRY(complete_choice("WEFT_DEVICE", "cpu", "cuda", &choices[0]));
  WEFT_TRY(complete_choice("WEFT_PROGRESS_THREAD", "on", "off", &choices[1]));
  WEFT_TRY(complete_choice("WEFT_SHARED_MEMORY", "on", "off", &choices[2]));
  options->device = (weft_device)choices[0];
  options->progress_thread = (weft_switch)choices[1];
  options->shared_memory = (weft_switch)choices[2];
  WEFT_TRY(
      complete_count("seconds before a stall is reported", "WEFT_STALL_SECONDS", 1000000, &options->stall_seconds));
  WEFT_TRY(complete_count("threads", "WEFT_THREADS", STARPU_MAXCPUS, &options->threads));
  return complete_count("parts", "WEFT_PARTS", WEFT_MAX_PARTS, &options->parts);
}

static const char *const isa_names[WEFT_ISA_COUNT] = {"baseline", "avx2", "avx512"};

const char *weft_isa_name(weft_isa isa) { return isa_names[isa]; }

static weft_isa widest_isa(void) {
#ifdef WEFT_HAVE_X86
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return WEFT_ISA_BASELINE;
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512cd");
  return avx512 ? WEFT_ISA_AVX512 : WEFT_ISA_AVX2;
#else
  return WEFT_ISA_BASELINE;
#endif
}

weft_status weft_options_isa(weft_isa *isa) {
  const weft_isa widest = widest_isa();
  int choice = (int)widest;
  WEFT_TRY(read_choice("WEFT_ISA", isa_names, &choice));
  WEFT_CHECK(choice <= (int)widest, WEFT_ERROR_UNSUPPORTED, "WEFT_ISA is %s, but this CPU goes up to %s",
             isa_names[choice], isa_names[widest]);
  *isa = (weft_isa)choice;
  return WEFT_OK;
}
