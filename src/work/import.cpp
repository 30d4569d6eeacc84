#include "work/import.h"

#include <algorithm>

#include "algo/lucas_lehmer.h"
#include "algo/residue_rebuilder.h"
#include "base/posix.h"
#include "gimps/peer_files.h"
#include "math/bytes.h"
#include "math/mersenne.h"
#include "run/confirm.h"

namespace nightjar {
namespace {

class ImportingStore : public CheckpointStore {
 public:
  ImportingStore(const Context& context, u32 exponent, OwlHeader header)
      : context_(context),
        exponent_(exponent),
        header_(header),
        own_(context.checkpoints(exponent, extension(), header)) {}

  SharedSnapshot load(u64 below) override {
    SharedSnapshot own = own_->load(below);
    for (auto& [file, peer] : peersBetween(own ? own->position : 0, below)) {
      context_.log("{} checking {}, at iteration {}", exponent_, file.string(), peer.iteration);
      const std::shared_ptr<Snapshot> state = peer.lucasLehmer ? importLl(peer) : importPrp(peer);
      if (!state) {
        context_.log("{} cannot import {}: its residue is wrong", exponent_, file.string());
        continue;
      }
      state->verified = true;
      state->seconds = peer.seconds ? *peer.seconds : secondsFor(peer.iteration);
      context_.log("{} imported {}; the file stays as it is", exponent_, file.string());
      return state;
    }
    return own;
  }

  void save(const Snapshot& state) override { own_->save(state); }
  void requireWritable() override { own_->requireWritable(); }
  std::vector<fs::path> files() override { return own_->files(); }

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
  std::vector<Found> peersBetween(u64 above, u64 below) const {
    constexpr std::size_t mostTried = 4;
    std::vector<Found> found;
    for (const fs::path& file : candidates()) {
      std::optional<PeerCheckpoint> peer = read(file);
      if (!peer || peer->iteration <= above || peer->iteration >= below) continue;
      found.emplace_back(file, std::move(*peer));
      std::ranges::sort(found, std::greater(), [](const Found& one) { return one.second.iteration; });
      if (found.size() > mostTried) found.pop_back();
    }
    return found;
  }

  // A file that cannot be read may be sound, so that error stops the program instead of starting the test afresh.
  std::optional<PeerCheckpoint> read(const fs::path& file) const {
    std::optional<File> opened = File::openIfPresent(file);
    if (!opened) return std::nullopt;
    constexpr std::size_t roomForHeader = 4096;
    std::string bytes(std::min<u64>(opened->size(), residueWordBytes(exponent_) + roomForHeader), '\0');
    bytes.resize(opened->readAt(0, bytes));
    try {
      std::optional<PeerCheckpoint> peer = decodePeerCheckpoint(bytes, exponent_);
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
  std::shared_ptr<CheckpointStore> own_;
};

}  // namespace

std::shared_ptr<CheckpointStore> checkpointsWithImports(const Context& context, u32 exponent, OwlHeader header) {
  return std::make_shared<ImportingStore>(context, exponent, header);
}

}  // namespace nightjar
