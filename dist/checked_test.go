package dist_test

import _ "github.com/kurumi-mcmc/kurumi/internal/compiler/graph/checked"
