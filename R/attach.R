# Attaching and unloading.

# `nprof::profile()` and `nprof::summary()` are exported, but attached they would mask two generics.
.onAttach <- function(libname, pkgname) {
  attached <- as.environment(paste0("package:", pkgname))
  rm(list = intersect(c("profile", "summary"), names(attached)), envir = attached)
}

.onUnload <- function(libpath) {
  stop_sampling(partial = TRUE)
  session$settings <- NULL
  dismiss_workers(session$member$invitation)
  unhook_callr()
  library.dynam.unload("nprof", libpath)
}
