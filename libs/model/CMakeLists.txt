wilco_library(wilco_model PUBLIC fmt::fmt)
