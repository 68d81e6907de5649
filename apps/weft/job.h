/* The program as an MPI job. */
#ifndef WEFT_APP_JOB_H
#define WEFT_APP_JOB_H

#include <weft/context.h>

enum { EXIT_DONE, EXIT_RUN_FAILED, EXIT_BAD_INPUT };

void start_job(int *argc, char ***argv);
void end_job(void);

/* The bits that any rank has set. Collective. */
int combine_wishes(weft_context *context, int wishes);

/* weft_agree() after a command. A rank that failed alone within a step leaves the others waiting for its messages. So
 * if they do not come soon, it prints its error and aborts the job. */
weft_status meet_ranks(weft_context *context, weft_status status);

/* For a status that all ranks share: prints the error, if it is one, and gives the exit status. */
int report_status(weft_status status);

#endif
