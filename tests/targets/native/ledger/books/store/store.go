package store

var Count = 2
