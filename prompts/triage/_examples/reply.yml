new:
  vars: {report: It crashes on start.}

repeated:
  vars: {report: It crashes on start., duplicates: [3, 17]}
