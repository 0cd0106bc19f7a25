// A worker whose vitest was killed fails to report its next error, reports that failure, and so on for ever.
process.once("disconnect", () => process.kill(process.pid, "SIGKILL"));
