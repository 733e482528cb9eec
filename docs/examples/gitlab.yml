# Save this as .gitlab-ci.yml, and put casejudge's wheel into tools/.
cases:
  # This image has gcc, g++ and make too.
  image: python:3.12
  script:
    - pip install tools/casejudge-*x86_64*.whl
    - casejudge run tests . --junit junit.xml --html report.html
  artifacts:
    when: always
    paths: [report.html]
    reports:
      junit: junit.xml
