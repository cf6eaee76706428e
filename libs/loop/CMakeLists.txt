wilco_library(wilco_loop PUBLIC wilco_model PkgConfig::uv Threads::Threads PRIVATE $<$<PLATFORM_ID:Windows>:winmm>)
