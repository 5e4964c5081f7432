// Starts the report generator of Azure's traceabilitytool as its -buildcheck does, but without the calls to Windows.
namespace TraceabilityTool {
    class MainForm {
        public static bool outputText = false, outputCSV = false, buildCheck = true;
        public void UpdateStatus(int percent) {}
    }
    static class Program {
        public static int exitCode = 0;
        static int Main(string[] args) { return ReportGenerator.GenerateReport(args[0], "", new string[0], null); }
    }
}
