#include "checker/weakening.hpp"

#include "checker/interface.h"

#include <cstring>
#include <vector>

extern "C" model_site __start_model_sites[], __stop_model_sites[];

namespace model {
namespace {

// An inline function has a site in each file that uses it, and these share a name.
struct Weakening {
    std::string name;
    model_site *site;
    model_order order;
};

std::vector<model_order> next_weaker(const model_site &site) {
    if (site.written == MODEL_RELAXED) return {};
    if (site.written == MODEL_ACQ_REL) return {MODEL_ACQUIRE, MODEL_RELEASE};
    if (site.written != MODEL_SEQ_CST || site.operation >= MODEL_FENCE) return {MODEL_RELAXED};
    if (site.operation == MODEL_LOAD) return {MODEL_ACQUIRE};
    return {site.operation == MODEL_STORE ? MODEL_RELEASE : MODEL_ACQ_REL};
}

std::string name_of(const model_site &site, model_order order) {
    static const char *const orders[] = {"relaxed", "acquire", "release", "acq_rel", "seq_cst"};
    static const char *const operations[] = {"load", "store", "exchange", "add",   "sub",  "or",
                                             "and",  "swap",  "fence",    "light", "heavy"};
    std::string name = std::string(std::strrchr(site.file, '/') + 1) + ':' +
                       std::to_string(site.line) + ' ' + site.function + ' ' +
                       operations[site.operation];
    if (site.operation >= MODEL_FENCE) return name + " removed";
    return name + '(' + site.operand + ") " + orders[site.written] + '>' + orders[order];
}

std::vector<Weakening> every_weakening() {
    std::vector<Weakening> all;
    for (model_site *site = __start_model_sites; site != __stop_model_sites; site++)
        if (!std::strstr(site->file, "scenarios/"))
            for (model_order order : next_weaker(*site))
                all.push_back({name_of(*site, order), site, order});
    return all;
}

} // namespace

std::set<std::string> weakenings() {
    std::set<std::string> names;
    for (const Weakening &weakening : every_weakening()) names.insert(weakening.name);
    return names;
}

bool weaken(const std::string &text) {
    std::set<std::string> applied;
    for (const Weakening &weakening : every_weakening()) {
        if (weakening.name.find(text) == std::string::npos) continue;
        weakening.site->order = weakening.order;
        applied.insert(weakening.name);
    }
    return applied.size() == 1;
}

bool take_weakening_reached() {
    bool is_reached = false;
    for (model_site *site = __start_model_sites; site != __stop_model_sites; site++) {
        is_reached |= site->is_reached && site->order != site->written;
        site->is_reached = false;
    }
    return is_reached;
}

} // namespace model
