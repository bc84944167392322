/* nprof.h: name phases of your code for the nprof profiler. MIT licence.
 *
 * For C99 and later, C++11 and later, and Fortran. There is nothing to link, import or set up, and
 * your code runs the same whether or not nprof is installed. Get this file in one of three ways:
 *
 *   LinkingTo: nprof                in DESCRIPTION
 *   // [[Rcpp::depends(nprof)]]     for sourceCpp()
 *   nprof::use_nprof("src")         for a copy of your own, which later nprofs will still serve
 *
 * Regions
 *
 *   NPROF_SCOPE("solve");                       until the enclosing block ends
 *
 *   nprof_region r = NPROF_BEGIN("assemble");   or by hand
 *   NPROF_END(r);
 *
 *   NPROF_SCOPE_NAMED(name);                    a name made at run time: any C string, which is
 *   r = NPROF_BEGIN_NAMED(name);                copied. The other macros take only literals.
 *
 * A region stands in the profile as a frame, between the function that opened it and what that
 * function calls, and summary(p, by = "region") counts its entries exactly. Regions may nest and
 * recurse, on any thread. One costs under a nanosecond, and a few while a profile runs.
 *
 * A region ends at its NPROF_END, when a region around it ends, or when the function that opened it
 * is left, by a return, an R error or an exception. So it cannot be opened in a helper and outlive
 * that helper. Ending it twice, or on another thread, does nothing. A region that was opened before
 * the profile started is not seen. A profile holds 4,095 names of up to 1,023 bytes, and shows
 * regions up to 256 deep; deeper ones are only counted.
 *
 * Prefer NPROF_SCOPE. If a function returns without its NPROF_END and is called again from the same
 * place, only source lines can tell the two calls apart: the region may then be charged with later
 * lines of the function, or without -g with any of them, until it is opened again.
 *
 * Starting and stopping, on R's main thread
 *
 *   nprof_start();   loads nprof and starts a profile. Returns 0, and does nothing, if nprof is not
 *                    installed or a profile is already running.
 *   nprof_stop();    stops it, and returns 1 if it did. The result is nprof::last_profile(). After
 *                    a start that returned 0 it does nothing, so the pair may nest.
 *
 * Both run R code, so protect your R objects. Neither raises an R error.
 *
 * Fortran
 *
 * Add one C file to src/, holding the two lines
 *
 *   #define NPROF_FORTRAN
 *   #include <nprof.h>
 *
 * and write
 *
 *   use iso_fortran_env, only: int64
 *   integer(int64) :: r
 *   call nprof_begin("smooth", r)
 *   call nprof_end(r)
 *
 * Turning it off
 *
 * With NPROF_DISABLE defined, and on systems that nprof does not sample, all of this compiles to
 * nothing, and the arguments of the _NAMED macros are not evaluated.
 */
#ifndef NPROF_H
#define NPROF_H

#include <stddef.h>
#include <stdint.h>

typedef uint64_t nprof_region;

/* ---- The manual ends here. ---- */

#if !defined(NPROF_DISABLE) && defined(__linux__) && defined(__GNUC__) &&                          \
    (defined(__x86_64__) || defined(__aarch64__))

#include <dlfcn.h>

#ifdef __cplusplus
#define NPROF_NULL_ nullptr
#define NPROF_CAST_(type, value) reinterpret_cast<type>(value)
extern "C" {
#else
#define NPROF_NULL_ NULL
#define NPROF_CAST_(type, value) (__extension__(type)(value))
#endif

/* Version 1 of the ABI: this table, the note, and the two names in nprof_connect_(). The table may
 * grow at its end; any other change takes a new version, served beside this one. */
struct nprof_api_v1 {
  size_t size;
  nprof_region (*begin)(const char *literal);
  /* `bytes` is SIZE_MAX for a C string. `skip` frames lie between the opener and this call. */
  nprof_region (*begin_named)(const char *name, size_t bytes, int skip);
  void (*end)(nprof_region);
};

#ifndef NPROF_ABI_ONLY_

/* One of each in a library. The pointer is null unless a profile is running. */
#define NPROF_SHARED_ __attribute__((weak, visibility("hidden"), used))
NPROF_SHARED_ const struct nprof_api_v1 *nprof_api_v1_;
NPROF_SHARED_ int nprof_connected_v1_, nprof_refused_v1_;

/* A starting profile finds the pointer through this note, which no version script can hide. */
__asm__(".pushsection .note.nprof, \"a\", %note\n"
        ".balign 4\n"
        ".long 6, 4, 1\n"
        ".asciz \"nprof\"\n"
        ".balign 4\n"
        ".long nprof_api_v1_ - .\n"
        ".popsection");

/* A library that loads during a profile finds the profiler. */
__attribute__((constructor(101))) static void nprof_connect_(void) {
  typedef const struct nprof_api_v1 *(*getter)(void);
  void *nprof =
      nprof_connected_v1_++ ? NPROF_NULL_ : dlopen("libnprof.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (nprof) {
    getter get = NPROF_CAST_(getter, dlsym(nprof, "nprof_running_v1"));
    if (get)
      __atomic_store_n(&nprof_api_v1_, get(), __ATOMIC_RELAXED);
    dlclose(nprof);
  }
  dlerror();
}

/* Inlined even at -O0, so that the caller of the table's functions is the opener. */
#define NPROF_INLINE_ static inline __attribute__((always_inline, artificial, unused))
#define NPROF_API_ __atomic_load_n(&nprof_api_v1_, __ATOMIC_RELAXED)

NPROF_INLINE_ nprof_region nprof_open_(const char *literal) {
  const struct nprof_api_v1 *api = NPROF_API_;
  nprof_region region = __builtin_expect(!api, 1) ? 0 : api->begin(literal);
  __asm__ __volatile__(""); /* never a tail call */
  return region;
}

NPROF_INLINE_ nprof_region nprof_open_named_(const char *name, size_t bytes, int skip) {
  const struct nprof_api_v1 *api = NPROF_API_;
  nprof_region region = __builtin_expect(!api, 1) ? 0 : api->begin_named(name, bytes, skip);
  __asm__ __volatile__("");
  return region;
}

NPROF_INLINE_ void nprof_close_(nprof_region region) {
  const struct nprof_api_v1 *api = __builtin_expect(!region, 1) ? NPROF_NULL_ : NPROF_API_;
  if (api)
    api->end(region);
}

NPROF_INLINE_ void nprof_close_scope_(const nprof_region *region) {
  nprof_close_(*region);
}

static inline __attribute__((unused)) int nprof_run_r_(const char *code) {
  typedef void *(*evaluator)(const char *, void *);
  typedef int (*converter)(void *);
  /* The null handle is RTLD_DEFAULT, which strict C does not define. */
  evaluator evaluate = NPROF_CAST_(evaluator, dlsym(NPROF_NULL_, "R_ParseEvalString"));
  converter as_logical = NPROF_CAST_(converter, dlsym(NPROF_NULL_, "Rf_asLogical"));
  void **base = NPROF_CAST_(void **, dlsym(NPROF_NULL_, "R_BaseEnv"));
  return evaluate && as_logical && base && as_logical(evaluate(code, *base));
}

#define NPROF_TRY_(call)                                                                           \
  nprof_run_r_("suspendInterrupts(tryCatch({" call "; TRUE}, error = function(e) FALSE))")

static inline __attribute__((unused)) int nprof_start(void) {
  int started = NPROF_TRY_("nprof::profile_start()");
  nprof_refused_v1_ = started ? 0 : nprof_refused_v1_ + 1;
  return started;
}

/* After a refused start, the running profile is somebody else's. */
static inline __attribute__((unused)) int nprof_stop(void) {
  if (!nprof_refused_v1_)
    return NPROF_TRY_("nprof::profile_stop()");
  nprof_refused_v1_--;
  return 0;
}

#if defined(__clang__) && __clang_major__ >= 22 /* where -pedantic warns of __COUNTER__ */
#define NPROF_NUMBER_ __LINE__
#else
#define NPROF_NUMBER_ __COUNTER__
#endif
#define NPROF_JOIN_(a, b) a##b
#define NPROF_UNIQUE_(number) NPROF_JOIN_(nprof_scope_, number)
#define NPROF_GUARD_(region)                                                                       \
  __attribute__((cleanup(nprof_close_scope_), unused)) const nprof_region NPROF_UNIQUE_(           \
      NPROF_NUMBER_) = region

#define NPROF_BEGIN(literal) nprof_open_("" literal)
#define NPROF_BEGIN_NAMED(name) nprof_open_named_(name, SIZE_MAX, 0)
#define NPROF_END(region) nprof_close_(region)
#define NPROF_SCOPE(literal) NPROF_GUARD_(NPROF_BEGIN(literal))
#define NPROF_SCOPE_NAMED(name) NPROF_GUARD_(NPROF_BEGIN_NAMED(name))
#define NPROF_BEGIN_FORTRAN_(name, bytes) nprof_open_named_(name, bytes, 1)
#define NPROF_FORTRAN_LINKAGE_ __attribute__((visibility("hidden"), noinline))

#endif

#ifdef __cplusplus
}
#endif

#else

static inline nprof_region nprof_nothing_(size_t unused) {
  (void)unused;
  return 0;
}

static inline int nprof_start(void) {
  return 0;
}

static inline int nprof_stop(void) {
  return 0;
}

#define NPROF_BEGIN(literal) nprof_nothing_(sizeof("" literal))
#define NPROF_BEGIN_NAMED(name) nprof_nothing_(sizeof(*(name)))
#define NPROF_END(region) ((void)(region))
#define NPROF_SCOPE(literal) ((void)NPROF_BEGIN(literal))
#define NPROF_SCOPE_NAMED(name) ((void)NPROF_BEGIN_NAMED(name))
#define NPROF_BEGIN_FORTRAN_(name, bytes) ((void)(name), nprof_nothing_(bytes))
#define NPROF_FORTRAN_LINKAGE_

#endif

#ifdef NPROF_FORTRAN
#ifdef __cplusplus
extern "C" {
#endif
/* Fortran pads a name with blanks, and passes its length last. */
NPROF_FORTRAN_LINKAGE_ void nprof_begin_(const char *name, nprof_region *region, size_t bytes);
NPROF_FORTRAN_LINKAGE_ void nprof_end_(const nprof_region *region);

void nprof_begin_(const char *name, nprof_region *region, size_t bytes) {
  while (bytes > 0 && name[bytes - 1] == ' ')
    bytes--;
  *region = NPROF_BEGIN_FORTRAN_(name, bytes);
}

void nprof_end_(const nprof_region *region) {
  NPROF_END(*region);
}
#ifdef __cplusplus
}
#endif
#endif

#endif
