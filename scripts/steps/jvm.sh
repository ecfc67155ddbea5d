# Shared by the JVM probe's steps, after common.sh.

# maven_copy GROUP:ARTIFACT:VERSION[:TYPE[:CLASSIFIER]]...: copies each from Maven Central into the current folder.
maven_copy() {
  local coordinates group artifact version type classifier
  {
    echo '<project><modelVersion>4.0.0</modelVersion><groupId>nsp</groupId><artifactId>files</artifactId>'
    echo '<version>1</version><build><plugins><plugin><artifactId>maven-dependency-plugin</artifactId>'
    echo '<version>3.8.1</version><configuration><outputDirectory>.</outputDirectory><artifactItems>'
    for coordinates in "$@"; do
      IFS=: read -r group artifact version type classifier <<<"$coordinates"
      echo "<artifactItem><groupId>$group</groupId><artifactId>$artifact</artifactId><version>$version</version>"
      echo "<type>${type:-jar}</type><classifier>$classifier</classifier></artifactItem>"
    done
    echo '</artifactItems></configuration></plugin></plugins></build></project>'
  } >pom.xml
  maven dependency:copy -Dmdep.stripVersion
}

# maven_resolve GROUP:ARTIFACT:VERSION...: copies each into the current folder, with all that it needs to run.
maven_resolve() {
  local coordinates group artifact version
  {
    echo '<project><modelVersion>4.0.0</modelVersion><groupId>nsp</groupId><artifactId>files</artifactId>'
    echo '<version>1</version><dependencies>'
    for coordinates in "$@"; do
      IFS=: read -r group artifact version <<<"$coordinates"
      echo "<dependency><groupId>$group</groupId><artifactId>$artifact</artifactId><version>$version</version></dependency>"
    done
    echo '</dependencies></project>'
  } >pom.xml
  maven org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies -DoutputDirectory=. -DincludeScope=runtime
}

# Maven does not lock its repository, and other steps run beside this one.
maven() {
  MAVEN_OPTS="${MAVEN_OPTS:-} -Dmaven.repo.local=$NSP_TEST_CACHE/maven-jvm -XX:TieredStopAtLevel=1" \
    flock "$NSP_TEST_CACHE/maven-jvm.lock" mvn --batch-mode --quiet "$@"
}

has_maven() {
  command -v mvn >/dev/null || { echo "What needs $1 will skip: mvn is missing."; return 1; }
}
