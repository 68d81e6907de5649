/* The weft program: picks a command, starts Weft for it, and turns its status into a message and an exit status. */
#include "apps/weft/command.h"
#include "apps/weft/job.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const command run_command, flame_command;
extern const command react_command;
extern const command poisson_command;
extern const command matrix_command, multiply_command, solve_command;
extern const command info_command;
extern const command bench_command;
extern const command trace_command;

static const command *const commands[] = {
#if defined(WEFT_HAVE_YAML) && defined(WEFT_HAVE_P4EST) && defined(WEFT_HAVE_PNG) && defined(WEFT_HAVE_HDF5)
    &run_command,
#endif
#if defined(WEFT_HAVE_YAML) && defined(WEFT_HAVE_P4EST)
    &flame_command,
#endif
#if defined(WEFT_HAVE_YAML) && defined(WEFT_HAVE_CSV)
    &react_command,
#endif
#ifdef WEFT_HAVE_P4EST
    &poisson_command,
#endif
    &matrix_command,  &multiply_command, &solve_command, &info_command, &trace_command, &bench_command, NULL,
};

static void print_help(void) {
  printf("Usage: [mpirun -n RANKS] weft COMMAND [ARGUMENT...]\n\nCommands:\n");
  for (const command *const *each = commands; *each; each++) printf("  %-9s %s\n", (*each)->name, (*each)->summary);
  printf("\n`weft COMMAND --help` describes one. `weft --version` prints the version.\n");
}

static const command *find_command(const char *name) {
  const command *const *each = commands;
  while (*each && strcmp((*each)->name, name) != 0) each++;
  return *each;
}

/* Answers --help and --version. They come before MPI starts, which it may not on a login node. */
static bool answer_question(int argc, char **argv) {
  for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
    if (strcmp(argv[i], "--version") == 0) {
      printf("weft %s\n", weft_get_build()->version);
      return true;
    }
    if (strcmp(argv[i], "--help") != 0 && strcmp(argv[i], "-h") != 0) continue;
    if (find_command(argv[1]))
      print_command_help(find_command(argv[1]));
    else
      print_help();
    return true;
  }
  return false;
}

static weft_status flush_results(void) {
  WEFT_CHECK(fflush(stdout) == 0 && !ferror(stdout), WEFT_ERROR_OUTPUT, "cannot write the results: %s",
             strerror(errno));
  return WEFT_OK;
}

static weft_context *volatile running;

static void report_stall(int signal_number) {
  (void)signal_number;
  weft_report_stall(running); // NOLINT(bugprone-signal-handler,cert-sig30-c): it only posts a semaphore
}

static weft_status dispatch(int argc, char **argv, command_line *line) {
  WEFT_CHECK(argc > 1, WEFT_ERROR_ARGUMENT, "no command was given; `weft --help` lists them");
  const command *chosen = find_command(argv[1]);
  WEFT_CHECK(chosen, WEFT_ERROR_ARGUMENT, "'%s' is no command; `weft --help` lists them", argv[1]);
  WEFT_TRY(parse_command_line(chosen, argc - 1, argv + 1, line));
  weft_options options = {0};
  WEFT_TRY(read_context_options(line, &options));
  if (chosen == &trace_command) unsetenv("WEFT_TRACE"); /* which may still name the trace to be read */
  WEFT_TRY(weft_init(MPI_COMM_WORLD, &options, &line->context));
  running = line->context;
  sigaction(SIGUSR2, &(struct sigaction){.sa_handler = report_stall, .sa_flags = SA_RESTART}, NULL);
  WEFT_TRY(meet_ranks(line->context, chosen->run(line)));
  WEFT_TRY(weft_wait(line->context));
  return weft_agree(line->context, flush_results());
}

int main(int argc, char **argv) {
  if (answer_question(argc, argv)) return EXIT_DONE;
  signal(SIGXFSZ, SIG_IGN); /* a write past `ulimit -f` then fails like any other */
  start_job(&argc, &argv);
  command_line line = {0};
  int exit_status = report_status(dispatch(argc, argv, &line));
  running = NULL;
  const weft_status stopped = weft_finalize(line.context);
  if (exit_status == EXIT_DONE) exit_status = report_status(stopped);
  end_job();
  return exit_status;
}
