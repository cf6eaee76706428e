wilco_module(stations "Internet radio for the SDK"
  NEEDS libcurl libmpg123 vorbisfile opusfile
  PRIVATE wilco_dsp wilco_mp3 Threads::Threads)
