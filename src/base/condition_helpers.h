// The closures inside tryCatch() and withRestarts(), for recorded and imported profiles alike.
#ifndef NPROF_BASE_CONDITION_HELPERS_H
#define NPROF_BASE_CONDITION_HELPERS_H

#define CONDITION_HELPERS                                                                          \
  "tryCatchList tryCatchOne doTryCatch withRestartList withOneRestart doWithOneRestart"

#endif
