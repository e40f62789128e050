// Package model holds the nouns that fleetc's stages share. It does no I/O.
//
// A repository is read into [Sources]: documents, each a tree of [Value]s that
// know their [Pos]. A document with an identity is an [Object].
//
// Compiling gives a [Plan]. Each [Placement] in it is one placement or
// propagation policy. A [Binding] is one scheduling decision of a placement:
// these objects go to those [Cluster]s. A [Delivery] follows one object of a
// binding to its clusters, and each different form that it takes on the way is
// a [Variant]. The variants' files make up the [Tree], the output.
//
// Whatever is wrong or surprising along the way is a [Diagnostic].
//
// Values, objects and trees are shared freely, also between goroutines, so
// they must not be modified once they are made.
package model
