wilco_module(files "Sound files for the SDK" NEEDS sndfile PRIVATE wilco_model)
