package dist_test

import _ "github.com/kurumi-mcmc/kurumi/internal/graph/checked"
