# The link register, stubs and signed return addresses.

skip_if_not(R.version$arch == "aarch64", "not for x86-64")

for (protection in c("none", "standard", "pac-ret+leaf+b-key")) {
  test_that(paste("leaves and stubs keep their caller, with branch protection", protection), {
    library <- build_library(
      test_path("fixtures", "aarch64", "aarch64.c"), "aarch64",
      flags = paste0("-mbranch-protection=", protection),
      libs = if (protection == "standard") "-Wl,-z,force-bti" else ""
    )
    p <- in_new_r({
      job <- function() .Call("a_all", 2)
      nprof::profile(job())
    }, libraries = library)
    chains <- names(chain_seconds(p, frames = "all"))
    chains <- sub("^.* > (a_all|<truncated>) > ", "\\1 > ", grep("^job > ", chains, value = TRUE))
    whole <- paste("a_all >", c("a_leaf", "a_bare", "a_empty", "a_empty@plt"))
    expect_equal(setdiff(c(whole, "<truncated> > a_lost"), chains), character())
    expect_equal(grep("<truncated>", chains, value = TRUE), "<truncated> > a_lost")
  })
}
