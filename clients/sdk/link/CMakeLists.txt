wilco_library(wilco_link PUBLIC wilco_wire)
