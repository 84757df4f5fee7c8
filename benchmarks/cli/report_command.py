"""Usage: bullybench report suite=NAME | data=FILE [key=value ...]

Writes OUT/SUITE/report.html again from the stored results, or prints a table.

  out=results/local         where the results are
  format=html               markdown or latex prints a table for a paper
  tasks=T,T  models=A,B     limit a table or the explanations to these

Explanations quote the data, so they go to report-explained.html, which is never published.
Give models= and the options of the run that fitted them; a missing fit is made first.

  explain=terms             each class's top terms
          shap              SHAP importances of words
          errors            the most confident mistakes, with their comments
          cloud             a word cloud for each class; needs no model
  sentence=TEXT             how each word of your text moves the prediction
"""


def main(options: dict[str, str]) -> int:
    from benchmarks.report.request import ReportOptions, report

    print(report(ReportOptions.parse(options)), end="")
    return 0
