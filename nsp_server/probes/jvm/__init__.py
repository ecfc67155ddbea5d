"""The probe for the JVM. `agent/` holds what is loaded into the app: a JVMTI library, and the Java that it starts."""
