package store

var Count = 1
