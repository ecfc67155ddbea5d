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
  # Maven does not lock its repository, and other steps run beside this one.
  MAVEN_OPTS="${MAVEN_OPTS:-} -Dmaven.repo.local=$NSP_TEST_CACHE/maven-jvm -XX:TieredStopAtLevel=1" \
    mvn --batch-mode --quiet dependency:copy -Dmdep.stripVersion
}

has_maven() {
  command -v mvn >/dev/null || { echo "What needs $1 will skip: mvn is missing."; return 1; }
}
