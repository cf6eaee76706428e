#include <opus.h>

#include "clients/bench/audio/playout_trial.h"
#include "clients/bench/audio/reports.h"

namespace wilco::bench {
namespace {

struct Contender {
  std::string name;
  std::optional<std::string> prefix;  // Of its means in the report.
  PlayFunction play;
  bool fec;
  std::vector<PlayoutScore> scores;  // By link.
};

void add_figures(Report& report, const std::string& prefix, std::span<const PlayoutScore> scores) {
  const auto mean = [&](auto figure) {
    double sum = 0;
    for (const PlayoutScore& score : scores) sum += std::invoke(figure, score);
    return sum / static_cast<double>(scores.size());
  };
  if (scores.front().pesq) report[prefix + "pesq"] = mean([](const auto& score) { return *score.pesq; });
  report[prefix + "delay_ms"] = mean(&PlayoutScore::delay_ms);
  report[prefix + "lost_percent"] = 100 * mean(&PlayoutScore::lost);
  report[prefix + "concealed_percent"] = 100 * mean(&PlayoutScore::concealed);
}

// A geometric mean over the links. A share of zero would decide it alone, so none counts as less than 0.1%.
double mean_ratio(const Contender& ours, const Contender& theirs, double PlayoutScore::* figure) {
  double logs = 0;
  for (std::size_t i = 0; i < ours.scores.size(); ++i) {
    logs += std::log(std::max(ours.scores[i].*figure, 0.001) / std::max(theirs.scores[i].*figure, 0.001));
  }
  return std::exp(logs / static_cast<double>(ours.scores.size()));
}

std::vector<LinkTrace> chosen_links(const AudioOptions& options) {
  if (options.traces.empty()) return model_links(options.seconds * 50, options.seed);
  std::vector<LinkTrace> links;
  links.reserve(options.traces.size());
  for (const auto& path : options.traces) links.push_back(read_trace(path));
  return links;
}

}  // namespace

Report playout_report(const AudioOptions& options) {
  std::vector<Contender> contenders{{"wilco", "", play_wilco, true},
                                    {"speexdsp", "speexdsp_", play_speexdsp, false},
                                    {"fixed-60", std::nullopt, play_fixed, false}};
  if (options.peer == "neteq") {
    require_neteq();
    contenders.back() = {"neteq", "neteq_", play_neteq, true};
  }
  const std::vector<LinkTrace> links = chosen_links(options);
  const auto pesq = Pesq::find(options.pesq_python);
  if (!pesq && options.pesq_python != AudioOptions{}.pesq_python) {
    throw std::runtime_error("--pesq-python " + options.pesq_python +
                             " is not a Python with the pesq package");
  }
  std::size_t longest = 0;
  for (const LinkTrace& link : links) longest = std::max(longest, link.delays.size());
  PlayoutTrial trial(load_speech(options.speech), longest, options.seed, options.longest_call * 50);

  Report report{{"links", Report::array()}, {"opus", opus_get_version_string()}};
  for (const LinkTrace& link : links) {
    for (Contender& contender : contenders) {
      contender.scores.push_back(trial.score(contender.play(trial.send(link, contender.fec)), pesq));
      Report row{{"link", link.name}, {"buffer", contender.name}};
      add_figures(row, "", std::span(contender.scores).last(1));
      report["links"].push_back(row);
    }
  }
  if (!pesq) report["pesq"] = "not installed for " + options.pesq_python;
  for (const Contender& contender : contenders) {
    if (contender.prefix) add_figures(report, *contender.prefix, contender.scores);
  }
  report["delay_ratio"] = mean_ratio(contenders[0], contenders[1], &PlayoutScore::delay_ms);
  report["lost_ratio"] = mean_ratio(contenders[0], contenders[1], &PlayoutScore::lost);
  report["concealed_ratio"] = mean_ratio(contenders[0], contenders[1], &PlayoutScore::concealed);
  return report;
}

}  // namespace wilco::bench
