/* A context's thread that reports stalls and, if asked, advances messages. Otherwise it sleeps. */
#ifndef WEFT_RUNTIME_MONITOR_H
#define WEFT_RUNTIME_MONITOR_H

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <weft/context.h>

/* Starts as {0}. */
typedef struct {
  pthread_t thread;
  sem_t requests;
  bool started;
  atomic_bool stopping;
  int stall_seconds;
  bool advances;
} weft_monitor;

weft_status weft_monitor_start(weft_context *context, const weft_options *options);
void weft_monitor_stop(weft_monitor *monitor);

#endif
