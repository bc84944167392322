# The link register, stubs and signed return addresses.

skip_if_not(R.version$arch == "aarch64", "not for x86-64")

source <- test_path("fixtures", "aarch64", "aarch64.c")

for (protection in c("none", "standard", "pac-ret+leaf+b-key")) {
  test_that(paste("leaves and stubs keep their caller, with branch protection", protection), {
    library <- build_library(
      source, "aarch64",
      flags = paste0("-mbranch-protection=", protection),
      # Start-up files may have no landing pads, which this library then needs everywhere.
      libs = if (protection == "standard") "-nostartfiles -Wl,-z,force-bti" else ""
    )
    p <- in_new_r({
      job <- function() .Call("a_all", 2)
      nprof::profile(job())
    }, libraries = library)
    chains <- names(chain_seconds(p, frames = "all"))
    chains <- sub("^.* > (a_all|<truncated>) > ", "\\1 > ", chains)
    whole <- paste("a_all >", c("a_leaf", "a_bare", "a_empty", "a_empty@plt"))
    expect_equal(setdiff(c(whole, "<truncated> > a_lost"), chains), character())
    expect_match(grep("<truncated>", chains, value = TRUE), "^<truncated> > a_lost$")
  })
}

test_that("allocations are found with and without stubs, in libraries that load meanwhile", {
  libraries <- c(build_library(source, "stubs"), build_library(source, "direct", "-fno-plt"))
  p <- in_new_r({
    nprof::profile(memory = TRUE, for (path in paths) .C(dyn.load(path)$a_allocate))
  }, paths = libraries)
  rows <- nprof::summary(p)
  rows <- rows[rows$name == "a_allocate", ]
  expect_setequal(rows$library, basename(libraries))
  expect_equal(rows$alloc, c(5e7, 5e7))
})
