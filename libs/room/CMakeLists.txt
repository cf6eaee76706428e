wilco_library(wilco_room PUBLIC wilco_model)
