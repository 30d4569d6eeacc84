#include "gimps/result.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "math/mersenne.h"

namespace nightjar {
namespace {

using ResultJson = nlohmann::ordered_json;

ResultJson decimalStrings(const std::vector<mpz_class>& numbers) {
  ResultJson list = ResultJson::array();
  for (const mpz_class& number : numbers) list.push_back(number.get_str());
  return list;
}

void addHead(ResultJson& json, const char* status, u32 exponent, const char* worktype) {
  if (status != nullptr) json["status"] = status;
  json["exponent"] = exponent;
  json["worktype"] = worktype;
}

void addKnownFactors(ResultJson& json, const std::vector<mpz_class>& factors) {
  if (!factors.empty()) json["known-factors"] = decimalStrings(factors);
}

void addFactors(ResultJson& json, std::vector<mpz_class> factors) {
  std::sort(factors.begin(), factors.end());
  if (!factors.empty()) json["factors"] = decimalStrings(factors);
}

void addDetails(ResultJson& json, u32 exponent, const PrpResult& prp) {
  addHead(json, prp.probablePrime ? "P" : "C", exponent, "PRP-3");
  addKnownFactors(json, prp.knownFactors);
  mpz_class low;
  mpz_fdiv_r_2exp(low.get_mpz_t(), prp.residue.get_mpz_t(), 2048);
  json["res64"] = fmt::format("{:016x}", res64(low));
  json["res2048"] = fmt::format("{:0>512}", low.get_str(16));
  json["residue-type"] = prp.knownFactors.empty() ? 1 : 5;
  json["errors"]["gerbicz"] = prp.gerbiczErrors;
  if (prp.proof)
    json["proof"] = {{"version", 2}, {"power", prp.proof->power}, {"hashsize", 64}, {"md5", prp.proof->md5}};
}

void addDetails(ResultJson& json, u32 exponent, const LlResult& ll) {
  addHead(json, ll.prime ? "P" : "C", exponent, "LL");
  json["res64"] = fmt::format("{:016x}", ll.res64);
  json["shift-count"] = ll.shift;
  json["error-code"] = "00000000";
  if (ll.jacobiErrors != 0) json["errors"]["Jacobi"] = ll.jacobiErrors;
}

void addDetails(ResultJson& json, u32 exponent, const CertResult& cert) {
  addHead(json, nullptr, exponent, "Cert");
  json["sha3-hash"] = cert.sha3;
  json["squarings"] = cert.squarings;
  json["shift-count"] = 0;
  json["error-code"] = "00000000";
  if (cert.gerbiczErrors != 0) json["errors"]["gerbicz"] = cert.gerbiczErrors;
}

void addDetails(ResultJson& json, u32 exponent, const Pm1Result& pm1) {
  addHead(json, pm1.factors.empty() ? "NF" : "F", exponent, "PM1");
  json["B1"] = pm1.b1;
  if (pm1.b2 > pm1.b1) json["B2"] = pm1.b2;
  if (pm1.b2Start != 0) json["B2-start"] = pm1.b2Start;
  addFactors(json, pm1.factors);
  addKnownFactors(json, pm1.knownFactors);
}

void addDetails(ResultJson& json, u32 exponent, const TfResult& tf) {
  addHead(json, tf.factors.empty() ? "NF" : "F", exponent, "TF");
  json["bitlo"] = tf.bitLow;
  json["bithi"] = tf.bitHigh;
  json["rangecomplete"] = tf.rangeComplete;
  addFactors(json, tf.factors);
  addKnownFactors(json, tf.knownFactors);
}

// AutoPrimeNet needs b2 even where there was no stage 2.
void addDetails(ResultJson& json, u32 exponent, const EcmResult& ecm) {
  addHead(json, ecm.factors.empty() ? "NF" : "F", exponent, "ECM");
  addFactors(json, ecm.factors);
  addKnownFactors(json, ecm.knownFactors);
  json["b1"] = ecm.b1;
  json["b2"] = ecm.b2;
  json["curves"] = ecm.curves;
  if (ecm.factors.empty()) return;
  json["stage"] = ecm.stage;
  json["sigma"] = ecm.sigma;
}

}  // namespace

std::string resultJson(const Result& result, const Signature& signature) {
  ResultJson json;
  std::visit([&](const auto& details) { addDetails(json, result.exponent, details); }, result.details);
  if (result.fftLength != 0) json["fft-length"] = result.fftLength;
  // AutoPrimeNet passes over any line in which no program that it knows is mentioned.
  json["program"] = {{"name", "nightjar"}, {"version", NIGHTJAR_VERSION}, {"format", "gpuowl"}};
  json["os"] = {{"os", NIGHTJAR_OS}, {"architecture", NIGHTJAR_ARCHITECTURE}};
  if (!signature.user.empty()) json["user"] = signature.user;
  if (!signature.computer.empty()) json["computer"] = signature.computer;
  if (!signature.device.empty()) json["device"] = signature.device;
  if (!signature.aid.empty()) json["aid"] = signature.aid;
  json["timestamp"] = fmt::format("{:%F %T}", fmt::gmtime(signature.time));
  return json.dump(-1, ' ', false, ResultJson::error_handler_t::replace);
}

std::string withAid(const std::string& line, const std::string& aid) {
  ResultJson json = ResultJson::parse(line);
  json["aid"] = aid;
  if (aid.empty()) json.erase("aid");
  return json.dump();
}

}  // namespace nightjar
