wilco_module(devices "Sound devices for the SDK" NEEDS sdl2>=2.0.18 PRIVATE wilco_model Threads::Threads ${CMAKE_DL_LIBS})
