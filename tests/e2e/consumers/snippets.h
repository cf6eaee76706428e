// What the snippets in docs/ take for granted: the game around them.

#ifdef __cplusplus
#include <wilco/client.h>
#include <wilco/files.h>
#include <wilco/station.h>

using namespace std::chrono_literals;

extern std::unique_ptr<wilco::sdk::Client> radio;
extern std::string token;
extern std::span<const float> microphone_samples;
extern std::span<float> speaker_samples;
extern wilco::sdk::Sound footstep;
extern wilco::sdk::Vec3 enemy, jukebox;
extern double x, y, z;
void show(const std::string& text);
void report(const std::string& text);
void draw(const wilco::sdk::Hud& hud);
void send_to_client(const std::string& player, const std::string& token);
#else
#include <stdbool.h>
#include <wilco/wilco.h>

extern wilco_client* radio;
extern const char* token;
extern float *microphone_samples, *speaker_samples;
extern size_t frames;
void show(const char* text);
void draw(const wilco_hud* hud);
#endif

extern bool window_has_focus, v_is_down;
