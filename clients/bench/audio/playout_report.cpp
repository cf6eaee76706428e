#include "clients/bench/audio/playout_trial.h"
#include "clients/bench/audio/reports.h"

namespace wilco::bench {
namespace {

Report playout_row(const std::string& link, const char* buffer, const PlayoutScore& score) {
  Report row{{"link", link},
             {"buffer", buffer},
             {"delay_ms", score.delay_ms},
             {"lost_percent", 100 * score.lost},
             {"concealed_percent", 100 * score.concealed}};
  if (score.pesq) row["pesq"] = *score.pesq;
  return row;
}

}  // namespace

Report playout_report(const AudioOptions& options) {
  std::vector<LinkTrace> links;
  links.reserve(options.traces.size());
  for (const auto& path : options.traces) links.push_back(read_trace(path));
  if (links.empty()) links = model_links(options.seconds * 50, options.seed);
  std::size_t longest = 0;
  for (const LinkTrace& link : links) longest = std::max(longest, link.delays.size());
  PlayoutTrial trial(load_speech(options.speech), longest, options.seed);
  const auto pesq = Pesq::find(options.pesq_python);

  Report rows = Report::array();
  double delay = 0;
  double lost = 0;
  double concealed = 0;
  for (const LinkTrace& link : links) {
    const PlayoutScore ours = trial.run(link, *make_wilco_buffer(), true, pesq);
    const PlayoutScore speex = trial.run(link, *make_speex_buffer(), false, pesq);
    rows.push_back(playout_row(link.name, "wilco", ours));
    rows.push_back(playout_row(link.name, "speexdsp", speex));
    rows.push_back(playout_row(link.name, "fixed-60", trial.run(link, *make_fixed_buffer(), false, pesq)));
    // A share of zero would decide a geometric mean by itself, so none counts as less than 0.1%.
    const auto log_ratio = [](double a, double b) {
      return std::log(std::max(a, 0.001) / std::max(b, 0.001));
    };
    delay += log_ratio(ours.delay_ms, speex.delay_ms);
    lost += log_ratio(ours.lost, speex.lost);
    concealed += log_ratio(ours.concealed, speex.concealed);
  }
  const auto mean = [&](double logs) { return std::exp(logs / static_cast<double>(links.size())); };
  return {{"links", rows},
          {"pesq", pesq ? "measured" : "not installed for " + options.pesq_python},
          {"delay_ratio", mean(delay)},
          {"lost_ratio", mean(lost)},
          {"concealed_ratio", mean(concealed)}};
}

}  // namespace wilco::bench
