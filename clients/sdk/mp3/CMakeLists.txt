# A header alone: the modules that use it are built and installed apart, and each links libmpg123 itself.
add_library(wilco_mp3 INTERFACE)
