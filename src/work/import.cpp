#include "work/import.h"

#include <algorithm>

#include "algo/lucas_lehmer.h"
#include "algo/residue_rebuilder.h"
#include "gimps/peer_files.h"
#include "math/bytes.h"
#include "math/mersenne.h"
#include "run/confirm.h"

namespace nightjar {
namespace {

class Importer {
 public:
  Importer(const Context& context, u32 exponent, OwlHeader header)
      : context_(context), exponent_(exponent), header_(header) {}

  SharedSnapshot importBeyond(u64 position) const {
    for (auto& [file, peer] : peersBeyond(position)) {
      context_.log("{} checking {}, at iteration {}", exponent_, file, peer.iteration);
      const std::shared_ptr<Snapshot> state = peer.lucasLehmer ? importLl(peer) : importPrp(peer);
      if (!state) {
        context_.log("{} cannot import {}: its residue is wrong", exponent_, file);
        continue;
      }
      state->verified = true;
      state->seconds = peer.seconds ? *peer.seconds : secondsFor(peer.iteration);
      context_.log("{} imported {}; the file stays as it is", exponent_, file);
      return state;
    }
    return nullptr;
  }

 private:
  using Found = std::pair<fs::path, PeerCheckpoint>;

  std::string extension() const { return header_ == OwlHeader::ll ? "ll" : "prp"; }

  // <p>-<k>.prp and <p>-unverified.prp; gpuowl 6 has <p>.owl and <p>-old.owl, and <p>.ll.owl beside them for LL.
  std::vector<fs::path> candidates() const {
    std::vector<fs::path> files = listFolder(context_.folder(exponent_, header_));
    std::erase_if(files, [&](const fs::path& file) { return file.extension() != '.' + extension(); });
    for (const char* age : {"", "-old"}) {
      files.push_back(context_.folder(exponent_) /
                      fmt::format("{}{}.{}", exponent_, age, header_ == OwlHeader::ll ? "ll.owl" : "owl"));
    }
    return files;
  }

  // The few that are furthest on, in that order.
  std::vector<Found> peersBeyond(u64 position) const {
    constexpr std::size_t mostTried = 4;
    std::vector<Found> found;
    for (const fs::path& file : candidates()) {
      std::optional<PeerCheckpoint> peer = read(file);
      if (!peer || peer->iteration <= position) continue;
      found.emplace_back(file, std::move(*peer));
      std::ranges::sort(found, std::greater(), [](const Found& one) { return one.second.iteration; });
      if (found.size() > mostTried) found.pop_back();
    }
    return found;
  }

  // A file that cannot be read may be sound, so that error holds up the job instead of starting the test afresh.
  std::optional<PeerCheckpoint> read(const fs::path& file) const {
    constexpr std::size_t roomForHeader = 4096;
    const std::optional<std::string> bytes = readStartIfPresent(file, residueWordBytes(exponent_) + roomForHeader);
    if (!bytes) return std::nullopt;
    try {
      std::optional<PeerCheckpoint> peer = decodePeerCheckpoint(*bytes, exponent_);
      if (peer && peer->lucasLehmer != (header_ == OwlHeader::ll)) throw Error(Status::disk, "it is of another test");
      return peer;
    } catch (const Error& error) {
      context_.log("{} cannot import {}: {}", exponent_, file.string(), error.what());
      return std::nullopt;
    }
  }

  std::shared_ptr<Snapshot> importPrp(PeerCheckpoint& peer) const {
    const Phase phase{
        .exponent = exponent_,
        .describe = describeAs("rebuilding the residue"),
        .engine = context_.engineFor(exponent_, ResidueRebuilder::needs(peer.block)),
        .job =
            [&](Engine* engine, const Snapshot* from) {
              return std::make_unique<ResidueRebuilder>(*engine, peer.value, peer.block, from);
            },
        .firstCheck = 0,
    };
    SharedSnapshot rebuilt;
    const auto discrepancy = [&] {
      rebuilt = context_.runner.run(phase).state;
      return big(rebuilt->res64 ^ peer.res64);
    };
    if (!passesOrFailsTwice(context_.log, exponent_, "the check of the imported residue", discrepancy)) return nullptr;

    auto state = std::make_shared<Snapshot>(
        Snapshot{.position = peer.iteration, .res64 = peer.res64, .values = rebuilt->values, .errors = peer.errors});
    state->counters["block"] = peer.block;
    state->values["product"] = std::move(peer.value);
    return state;
  }

  // The test keeps its shift of 0, which is what its result must then report.
  std::shared_ptr<Snapshot> importLl(PeerCheckpoint& peer) const {
    auto state = std::make_shared<Snapshot>(Snapshot{.position = peer.iteration, .res64 = res64(peer.value)});
    state->counters["shift"] = 0;
    state->values["residue"] = std::move(peer.value);
    auto sound =
        context_.runner.background().run([state, exponent = exponent_] { return auditLucasLehmer(*state, exponent); });
    context_.runner.await(sound);
    return sound.get() ? state : nullptr;
  }

  // AutoPrimeNet takes the speed from the time of all the iterations so far.
  double secondsFor(u64 iterations) const {
    return static_cast<double>(iterations) * context_.engines.estimate(exponent_, {}, {}).secondsPerSquaring;
  }

  const Context& context_;
  u32 exponent_;
  OwlHeader header_;
};

}  // namespace

SharedSnapshot importCheckpoint(const Context& context, u32 exponent, OwlHeader kind, CheckpointStore& own) {
  const SharedSnapshot trusted = own.loadVerified(~u64{0});
  return Importer(context, exponent, kind).importBeyond(trusted ? trusted->position : 0);
}

// Prime95 has m<p>, of at least seven digits. gpuowl 6 has <p>/<p>.p1.owl, and gpuowl 7 <p>/*.p1, .p1final and .p2.
void noteForeignPm1(const Context& context, u32 exponent) {
  std::vector<fs::path> saves = listFolder(context.folder(exponent));
  std::erase_if(saves, [](const fs::path& file) {
    const fs::path kind = (file.extension() == ".owl" ? file.stem() : file).extension();
    return kind != ".p1" && kind != ".p1final" && kind != ".p2";
  });
  const fs::path prime95 = context.options.dir / fmt::format("m{:07}", exponent);
  if (pathExists(prime95)) saves.push_back(prime95);
  if (saves.empty()) return;
  context.log("{} does not use {}: another program's P-1 cannot be imported", exponent, saves.back());
}

}  // namespace nightjar
