# The peers for tables: poLCA selects its number of classes, or mirt its number of traits, by BIC.
#
#   Rscript latent.R poLCA|mirt TRAIN.csv TEST.csv TIMEOUT_SECONDS
#
# Prints one JSON object. Only the fits are timed: not R's start, reading the files or scoring the test rows.
# The search stops at the first size whose BIC is worse, and no standard errors are computed, which favours the peers.

RESTART_COUNT <- 10

read_table <- function(path) {
  first_line <- readLines(path, n = 1)
  read.csv(path, header = grepl("[[:alpha:]]", first_line), na.strings = c("", "NA"))
}

# Both packages need levels numbered from 1, and mirt refuses a constant column.
read_tables <- function(train_path, test_path) {
  train <- read_table(train_path)
  rows <- rbind(train, read_table(test_path))
  rows[] <- lapply(rows, function(column) as.integer(factor(column)))
  is_train <- seq_len(nrow(rows)) <= nrow(train)
  varies <- sapply(rows[is_train, ], function(column) length(unique(na.omit(column))) > 1)
  list(train = rows[is_train, varies], test = rows[!is_train, varies])
}

# Returns the mean of ln sum_s p(s) prod_j p(x_j | s), given a states-by-levels matrix for each field.
compute_log_likelihood <- function(rows, prior, probabilities) {
  joint <- matrix(log(prior), nrow(rows), length(prior), byrow = TRUE)
  for (field in seq_along(probabilities)) {
    terms <- t(log(pmax(probabilities[[field]], 1e-10)))[rows[[field]], , drop = FALSE]
    joint <- joint + ifelse(is.na(terms), 0, terms)
  }
  maximum <- apply(joint, 1, max)
  mean(maximum + log(rowSums(exp(joint - maximum))))
}

peers <- list(
  poLCA = list(
    family = "classes",
    fit = function(rows, size) {
      formula <- as.formula(sprintf("cbind(%s) ~ 1", paste(names(rows), collapse = ",")))
      poLCA::poLCA(formula, rows, nclass = size, nrep = RESTART_COUNT, na.rm = FALSE, calc.se = FALSE, verbose = FALSE)
    },
    get_bic = function(model) model$bic,
    score = function(model, rows) compute_log_likelihood(rows, model$P, model$probs)
  ),
  mirt = list(
    family = "traits",
    # mirt's manual advises quasi-Monte Carlo integration above three traits.
    fit = function(rows, size) mirt::mirt(rows, size, method = if (size > 3) "QMCEM" else "EM", verbose = FALSE),
    get_bic = function(model) mirt::extract.mirt(model, "BIC"),
    score = function(model, rows) {
      points <- matrix(rnorm(4096 * mirt::extract.mirt(model, "nfact")), 4096)
      probabilities <- lapply(seq_along(rows), function(field) mirt::probtrace(mirt::extract.item(model, field), points))
      compute_log_likelihood(rows, rep(1 / nrow(points), nrow(points)), probabilities)
    }
  )
)

arguments <- commandArgs(trailingOnly = TRUE)
peer <- peers[[arguments[1]]]
invisible(loadNamespace(arguments[1]))
tables <- read_tables(arguments[2], arguments[3])
timeout <- as.numeric(arguments[4])
set.seed(1)

best <- NULL
size <- 0
start <- Sys.time()
repeat {
  size <- size + 1
  invisible(capture.output(model <- suppressMessages(suppressWarnings(peer$fit(tables$train, size)))))
  seconds <- as.numeric(Sys.time() - start, units = "secs")
  improved <- is.null(best) || isTRUE(peer$get_bic(model) < peer$get_bic(best$model))
  if (improved) best <- list(model = model, size = size)
  if (!improved || seconds > timeout) break
}
cat(jsonlite::toJSON(auto_unbox = TRUE, list(
  family = peer$family, size = best$size, seconds = seconds, timed_out = improved,
  bic = -peer$get_bic(best$model) / 2 / nrow(tables$train),
  test_log_likelihood = peer$score(best$model, tables$test)
)))
