package formula

type smoothRows struct{ x *node }
