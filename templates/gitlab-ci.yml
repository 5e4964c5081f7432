# Checks each merge request. Set TRACEGRAPH_PACKAGE to git+URL@REVISION#subdirectory=slim, with Tracegraph's repository.
tracegraph:
  image: python:3.12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    # Links are dated by the whole history.
    GIT_DEPTH: "0"
    TRACEGRAPH_FOLDER: .
  before_script:
    - pip install --quiet "${TRACEGRAPH_PACKAGE:?Set it to where tracegraph-slim comes from.}"
  script:
    # The first variable is set only where GitLab checks out the result of the merge.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - cd "$TRACEGRAPH_FOLDER"
    - tracegraph check --since "$base" --format gitlab --output "$CI_PROJECT_DIR/gl-code-quality-report.json"
  artifacts:
    reports:
      codequality: gl-code-quality-report.json
