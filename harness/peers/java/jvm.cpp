// The bridge to forkwise/Cell.java.
#include "java/jvm.hpp"

#include "runner/parameters.hpp"

#include <jni.h>

#include <filesystem>
#include <format>

namespace forkwise::runner {
namespace {

struct Session {
    Trial *trial;
    Placement *placement;
    const std::function<void()> *body;
    JNIEnv *java; // of the thread that runs `body`
    jclass cell;
    jmethodID reset, run, check, report;
} session;

std::string to_text(JNIEnv *java, jobject string) {
    const char *bytes = java->GetStringUTFChars(static_cast<jstring>(string), nullptr);
    std::string text = bytes;
    java->ReleaseStringUTFChars(static_cast<jstring>(string), bytes);
    return text;
}

bool is_a(JNIEnv *java, jobject thrown, const char *type) {
    return java->IsInstanceOf(thrown, java->FindClass(type)) == JNI_TRUE;
}

void rethrow_from(JNIEnv *java) {
    jthrowable thrown = java->ExceptionOccurred();
    if (thrown == nullptr) return;
    java->ExceptionClear();
    jmethodID describe =
        java->GetMethodID(java->GetObjectClass(thrown), "toString", "()Ljava/lang/String;");
    std::string message = to_text(java, java->CallObjectMethod(thrown, describe));
    if (is_a(java, thrown, "java/util/concurrent/TimeoutException"))
        session.trial->fail(FW_STARVED);
    if (is_a(java, thrown, "java/lang/UnsupportedOperationException") ||
        is_a(java, thrown, "java/util/concurrent/RejectedExecutionException") ||
        is_a(java, thrown, "java/lang/OutOfMemoryError"))
        throw unsupported(message);
    throw wrong(message);
}

void call_step(jmethodID step) {
    session.java->CallStaticVoidMethod(session.cell, step);
    rethrow_from(session.java);
}

fw_status run(fw_trial *trial) {
    trial->answer = session.java->CallStaticLongMethod(session.cell, session.run);
    rethrow_from(session.java);
    return FW_OK;
}

void JNICALL measure(JNIEnv *java, jclass) {
    session.java = java;
    (*session.body)();
}

void JNICALL take_seat(JNIEnv *, jclass, jint seat) {
    session.placement->take_seat(seat);
}

void JNICALL count(JNIEnv *java, jclass, jstring name, jdouble value) {
    session.trial->counters[to_text(java, name)] = value;
}

template <typename Function>
JNINativeMethod native(const char *name, const char *signature, Function *function) {
    return {const_cast<char *>(name), const_cast<char *>(signature),
            reinterpret_cast<void *>(function)};
}

JNIEnv *start_jvm() {
    // The parallel collector has the cheapest write barrier. Without conditional card marks, the
    // workers' queues share a cache line of the card table, which triples a fork's cost. Stacks are
    // sized for UTS T3L.
    Strings words = {"-Djava.class.path=" + std::filesystem::canonical("/proc/self/exe").string() +
                         ".jar",
                     "-XX:+UseParallelGC",
                     "-XX:+UseCondCardMark",
                     "-Xms512m",
                     "-Xmn256m",
                     "-Xss512m",
                     "-Xrs",
                     "-XX:-UsePerfData"};
    std::vector<JavaVMOption> options =
        mapped(words, [](std::string &word) { return JavaVMOption{word.data(), nullptr}; });
    JavaVMInitArgs arguments{JNI_VERSION_10, static_cast<jint>(options.size()), options.data(),
                             JNI_FALSE};
    JavaVM *machine = nullptr;
    JNIEnv *java = nullptr;
    if (JNI_CreateJavaVM(&machine, reinterpret_cast<void **>(&java), &arguments) != JNI_OK)
        throw unsupported("the JVM did not start");
    return java;
}

/// The trial in the format of java.util.Properties.
std::string settings_of(const Trial &trial) {
    std::string lines = std::format(
        "workload={}\nscheduler={}\nsize={}\nthreshold={}\nseed={}\nthreads={}\nforkJoin={}\n",
        trial.workload.name, trial.request.scheduler, trial.size, trial.threshold,
        int64_t(trial.seed), trial.threads, trial.workload.style == FW_FORK_JOIN);
    for (const fw_parameter &each : common_parameters())
        if (!is_policy(each)) lines += std::format("{}={}\n", each.name, trial.text(each.name));
    const char *const *text = trial.texts;
    for (const fw_parameter &each : own_parameters(trial.workload))
        lines += std::format("{}={}\n", each.name, *text++);
    return lines;
}

} // namespace

void host_in_jvm(Trial &trial, Placement &placement, const std::function<void()> &body) {
    JNIEnv *java = start_jvm();
    session = {&trial, &placement, &body, java, java->FindClass("forkwise/Cell"), {}, {}, {}, {}};
    rethrow_from(java);
    jclass cell = session.cell = static_cast<jclass>(java->NewGlobalRef(session.cell));
    session.reset = java->GetStaticMethodID(cell, "reset", "()V");
    session.run = java->GetStaticMethodID(cell, "run", "()J");
    session.check = java->GetStaticMethodID(cell, "check", "()V");
    session.report = java->GetStaticMethodID(cell, "report", "()V");
    const JNINativeMethod natives[] = {native("measure", "()V", measure),
                                       native("takeSeat", "(I)V", take_seat),
                                       native("count", "(Ljava/lang/String;D)V", count)};
    java->RegisterNatives(cell, natives, std::size(natives));
    java->CallStaticVoidMethod(cell, java->GetStaticMethodID(cell, "host", "(Ljava/lang/String;)V"),
                               java->NewStringUTF(settings_of(trial).c_str()));
    rethrow_from(java);
}

void use_java_steps(fw_workload &workload) {
    workload.run = run;
    workload.report = [](fw_trial *) { call_step(session.report); };
    if (workload.reset) workload.reset = [](fw_trial *) { call_step(session.reset); };
    if (workload.check)
        workload.check = [](fw_trial *) -> const char * {
            call_step(session.check);
            return nullptr;
        };
}

} // namespace forkwise::runner
