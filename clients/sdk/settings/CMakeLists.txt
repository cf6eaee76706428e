wilco_module(settings "Settings as YAML for the SDK" NEEDS yaml-cpp PRIVATE wilco_model wilco_loop)
